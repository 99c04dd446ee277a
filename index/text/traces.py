"""Finds a stack trace, with or without its line breaks, and gives its root cause."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

_SITES = 3
_LONGEST_GAP = 400  # characters between two frames of one trace
_FRAMES = r"""\bat\ (?:\(wrapper\ [\w-]{1,30}\)\ |async\ |new\ |[\w.@]{1,40}//?)?
        (?:(?!\d)(?P<managed>[\w$<>`/+\[\],]{1,150}[.:][\w$<>`/+\[\],.:-]{1,250})
            \ ?(?:\([^()\n]{0,400}\)|(?=[(<]))
        | (?P<v8>[\w$]{1,80})\ \([^()\s]{1,300}:\d+:\d+\)
        | [^()\s]{0,300}?(?P<script>[\w.-]{1,80}\.[cm]?[jt]sx?):\d+:\d+)
    | \bFile\ "[^"\n]{0,300}?(?P<module>[^"/\\\n]{1,80})",\ line\ \d+,\ in\ (?P<python>[\w<>.]{1,100})
    | (?<!\S)(?:
        (?P<gecko>[\w$./<]{1,120})@(?:https?|chrome|resource|file|webpack):\S{1,300}:\d+
        | (?:[\w.-]{1,60}/){0,6}(?P<go>\w{1,60}\.(?:\(\*?\w{1,60}\)\.)?[\w.]{1,80})\([^()\n]{0,300}\)
            \s+\S{1,300}\.go:\d+(?:\ \+0x[0-9a-f]+)?
        | \d{1,3}:\s{1,12}(?:0x[0-9a-f]+\ -\ )?
            (?P<rust><[^\n]{1,200}?>::[\w:{}]+|[a-z_]\w*::[\w:{}<>]+|rust_\w+)(?:\s+at\ \S+\.rs:[\d:]+)?
        | \#\d{1,3}\s+pc\ [0-9a-f]+\s+\S+\s+\((?P<android>[\w:~]+)
        | \#?\d{1,3}:?[ \t]+(?:\S{1,80}[ \t]+)?0x[0-9a-f]+[ \t]+(?:in\ |-\ )?+
            (?P<native>[-+]\[[^\]\n]+\]|[A-Za-z_?][^\s(]*|0x\w+)
        | \#\d{1,3}\s+(?P<inlined>[A-Za-z_][\w:~]{2,150}(?=\ \()|<signal\ handler\ called>)
        | \#\d{1,3}\s+\S{1,200}\.php\(\d+\):\ (?P<php>[\w\\:>-]{1,200})\(
        | \d{1,3}\s+\S{1,80}\.(?:dll|so|dylib|exe)[.\d]*\s+(?P<breakpad>[^\s(]+)
    )"""
_ANY_FRAME = re.compile(_FRAMES, re.X)
# Much quicker, but blind to the frames of Firefox and Go, which start with any letter.
_USUAL_FRAME = re.compile(rf"(?=at\ |File\ |[\#\d])(?:{_FRAMES})", re.X)
_UNUSUAL = re.compile(r"@(?:https?|chrome|resource|file|webpack):")
_LINE_START = re.compile(r"[\s>|*]*|(?:[\d\[]|[VDIWEF][/ ])[^\n]{0,110}[:\]]\s+")  # or after a log's prefix
_REST_OF_LINE = re.compile(r"[^\n]{0,600}(?=\n|\Z)")
_WITH_SOURCE = re.compile(r"[^\n]{0,300}(?:\n(?: {3,}|\t)[^\n]*){0,2}(?=\n|\Z)")
_SIGNATURE = re.compile(r"\[@ ?([^\n]{2,400}?) ?\](?!\])")  # Mozilla's
_EXCEPTION = re.compile(
    r"""(?<![\w$])(?:(?P<name>[A-Z]\w{0,80}(?:Exception|Error|Failure|Fault)|Exception(?=:)|Error(?=:))\b
    | (?P<signal>SIG[A-Z]{3,6}|EXC_[A-Z_]+)\b | (?P<panic>panic(?=:)|panicked(?=\ at))
    )(?:\ at\ \S+\.rs\S*\s|\ at)?:?[ ']*""",
    re.X,
)
_NEXT_TRACE = re.compile(r"Caused by|Traceback|\b[Tt]hread |goroutine |End of inner|Exception\b|Error:")
# What runs when anything fails, and the standard libraries: they say nothing of where the fault is.
_PLUMBING = re.compile(
    r"""(?:javax?|jdk|sun|kotlin|scala|junit|org\.junit|System|runtime|testing)\.
    | (?:std|core|alloc|rt|unwind|failure)::
    | _*(?:GI_+)?(?:raise|abort|kill|gsignal|pthread_kill|kernel_vsyscall|libc_|cxa_|wait|rust_begin
        |rust_panic|mem(?:cpy|move|set)|strlen|free|malloc|objc_msgSend|panic)
    | .*(?i:sig(?:nal|segv|abrt|ill)_?handler|handle_?(?:native_|fatal_)?(?:sig|crash)|crash_?handler
        |print_?(?:back|stack)_?trace|ThrowHelper|Preconditions|(?<![a-z])assert)
    | 0x | \?\? | <""",
    re.X,
)
_SIGNAL_ARRIVES = re.compile(r"_*(?:restore_rt|sigtramp|kernel_rt_sigreturn)|<signal|KiUserException")
_HASH = re.compile(r"::h[0-9a-zA-Z]{12,}.*|(?<=\$)\d+|\+\d+$|\+0x\w+$|\$\$Lambda.*|[(*)]")


@dataclass(frozen=True, slots=True)
class Trace:
    frames: tuple[str, ...] = ()  # the root cause's, innermost first, and then the others
    sites: tuple[str, ...] = ()  # the first few that are the program's own
    exception: str = ""  # of the root cause
    message: str = ""


class _Frame(NamedTuple):
    name: str
    start: int
    end: int
    is_python: bool


def split_trace(title: str, text: str) -> tuple[str, Trace]:
    """Returns the text without its frames, and the trace."""
    found = list(_frames(text))
    signature = [
        _name(part) for match in _SIGNATURE.findall(f"{title}\n{text}")[:1] for part in match.split(" | ")
    ]
    if not found:
        return text, Trace(tuple(signature), _sites(signature))
    gaps = [
        text[: found[0].start],
        *(text[a.end : b.start] for a, b in pairwise(found)),
        text[found[-1].end :],
    ]
    starts = [0, *(at for at in range(1, len(found)) if _parts(gaps[at]))]
    blocks = list(pairwise([*starts, len(found)]))
    start, end = blocks[_root([gaps[at] for at in starts])]
    root = [frame.name for frame in found[start:end]]
    if is_python := found[start].is_python:
        root.reverse()
    frames = tuple(dict.fromkeys((*signature, *root, *(frame.name for frame in found))))
    exception, message = _exception(gaps[end][:600] if is_python else gaps[start][-1200:], last=not is_python)
    return "\n".join(gaps), Trace(
        frames, _sites([*signature, *root]) or _sites(list(frames)), exception, message
    )


def _frames(text: str) -> Iterator[_Frame]:
    """A frame that starts a line takes the rest of it, and in Python the line of source below."""
    matches = list((_ANY_FRAME if ".go:" in text or _UNUSUAL.search(text) else _USUAL_FRAME).finditer(text))
    for match, following in zip(matches, [*(each.start() for each in matches[1:]), len(text)], strict=False):
        start, end = match.span()
        line_start = text.rfind("\n", max(start - 120, 0), start) + 1
        before = text[line_start:start] if line_start or start < 120 else "within a long line"
        rest = (_WITH_SOURCE if match["python"] else _REST_OF_LINE).match(text, end, following)
        if _LINE_START.fullmatch(before) and rest:
            start, end = line_start, rest.end()
        elif (
            match["v8"] is None
            and match["script"] is None
            and not match[0].endswith(")")
            and len(matches) < 2
        ):
            continue  # prose that happens to look like one
        name = match[match.lastgroup or 0]
        name = f"{match['module'].removesuffix('.py')}.{name}" if match["python"] else name
        yield _Frame(_name(name), start, end, bool(match["python"]))


def _name(frame: str) -> str:
    return _HASH.sub("", frame.strip())


def _parts(gap: str) -> bool:
    return len(gap) > _LONGEST_GAP or _NEXT_TRACE.search(gap) is not None


def _root(headers: list[str]) -> int:
    """Java names the root cause last. Python and .NET name it first, and Apple marks the thread."""
    at = next((at for at, header in enumerate(headers) if "Crashed:" in header[-200:]), 0)
    while at + 1 < len(headers) and "Caused by" in headers[at + 1]:
        at += 1
    return at


def _sites(frames: list[str]) -> tuple[str, ...]:
    """Whatever stands inside a signal's arrival is its handler, by any name."""
    frames = frames[
        max((at + 1 for at, frame in enumerate(frames) if _SIGNAL_ARRIVES.match(frame)), default=0) :
    ]
    return tuple(dict.fromkeys(frame for frame in frames if not _PLUMBING.match(frame)))[:_SITES]


def _exception(text: str, last: bool) -> tuple[str, str]:
    if not (matches := list(_EXCEPTION.finditer(text))):
        return "", ""
    match = matches[-1 if last else 0]
    return match[match.lastgroup or 0].removesuffix("ked"), text[match.end() :].partition("\n")[0][
        :200
    ].strip()
