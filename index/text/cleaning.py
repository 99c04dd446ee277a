"""Separates what a reporter wrote from markup, template headings, version lists, logs and stack traces."""

import re
import unicodedata
from collections.abc import Collection
from dataclasses import dataclass, field

from index.plain import without_html
from index.text.traces import Trace, split_trace

MAX_CHARACTERS = 20_000
MAX_LINE = 2_000
_MOST_HOSTS = 5

_MARKUP = re.compile(
    r"""\{(?:code|noformat|quote|html|panel|color)(?::[^{}\n]{0,200})?\}
    | </?(?:a|b|i|u|em|strong|span|code|tt|ul|ol|img|td|th|table|tbody|details|summary|blockquote)
      (?:\ [^<>\n]{0,500})?/?>
    | <!--[^\n]{0,500}?-->
    | ![^\s!|]{1,200}\.(?:png|jpe?g|gif)(?:\|[^!\n]{0,100})?!
    | !\[[^\]\n]{0,100}\]\([^)\s]{1,500}\)
    | \[[~^][^\]\n]{1,200}\]
    | \{\{ | \}\} | ```\w* | [-=*_#~]{3,}""",
    re.X | re.I,
)
_URL = re.compile(r"https?://(?:www\.)?([^\s/|\]]*)[^\s|\]]*")
# People add "see bug 12" after triage, so a mention must not count as evidence.
_MENTION = re.compile(r"\b(?:(?:[Bb]ug|[Ii]ssue) ?#?|(?P<key>[A-Z][A-Z0-9_]{1,15})-)\d+\b")
_ATTACHMENT = re.compile(r"\ACreated attachment \d+[^\n]*\n[^\n]*")
_BULLET = re.compile(r"(?:[\s>*#+_|•-]|h[1-6]\.|\d{1,2}[.)](?!\d))*")
_HEADING = re.compile(
    r"""(?:(?:the\ )?(?:steps?|how)\ to\ (?:reproduce|repro|replicate|test)(?:\ the\ \w+)?
    | repro(?:duce|duction)?(?:\ steps| \ sequence)? | steps | str | test\ ?(?:case|code|steps)
    | (?:actual|expected|current|observed)(?:\ (?:results?|behaviou?r|output|outcome))? | results?
    | (?:(?:problem|issue|bug)\ )?(?:description|summary)(?:\ of\ (?:the\ )?problem)? | problem | issue
    | (?:additional|supplemental|more)\ (?:info(?:rmation)?|context|details) | notes? | workaround
    | how\ (?:reproducible|often\ does\ this\ happen) | reproducible | describe\ the\ bug | to\ reproduce
    | stack\ ?trace | error\ message | screen(?:cast|shot)s? | logs? | (?:test(?:ing)?\ )?environment
    | what\ (?:did\ you\ (?:do|expect(?:\ to\ see)?|see\ instead)|happened)
    | version-release\ number[^:]{0,60}
    )[ *_]{0,5}(?:[:?][\s*_]*|\.?$)""",
    re.X | re.I,
)
_ENVIRONMENT = re.compile(
    r"""(?:user[ -]?agent | build(?:\ ?(?:id|identifier|date|host|lane|naam))? | (?:\w+\ ){0,2}version | os
    | operating\ system | platform | hardware | browser | device | branch | hash | location | runtime
    | (?:git\ )?revision | release\ id | installation\ uuid
    )[ *_]{0,3}:""",
    re.X | re.I,
)
_LOG = re.compile(
    r"""(?:\[?(?:\d{2,4}[-/.]\d\d[-/.]\d{2,4}[T ,]|\d\d-\d\d\ |[A-Z][a-z]{2}\ +\d+\ )?
        \d\d:\d\d:\d\d[\d.,:+Z-]*\]?
    | \[\ *\d+\.\d{3,}\] | [VDIWEF]/[\w .-]{1,30}(?:\(\s*\d+\))?:
    | \[?(?:TRACE|DEBUG|INFO|NOTICE|WARN(?:ING)?|ERROR|FATAL|SEVERE)\b\]?
    )(?:[\s:|-]*(?:\[[^\]\n]{0,80}\]|TRACE|DEBUG|INFO|WARN(?:ING)?|ERROR|FATAL|SEVERE))*[\s:|-]*""",
    re.X,
)
_ALARM = re.compile(r"WARN|ERROR|FATAL|SEVERE|^[EWF]/")
COMPLAINT = re.compile(
    r"""E(?<=[A-Za-z]E)(?:xception|rror)\b
    | \b(?=\w)(?i:(?:error|exception|fatal|panic|assert(?:ion)?|fail(?:ed|ure))\b\W*\w
      | (?:cannot|can't|could\ ?n[o']t|unable\ to|not\ found|denied|refused|timed\ out|segmentation\ fault)\b
    )""",
    re.X,
)
_NUMBERS = re.compile(r"\b0x[0-9a-f]+|\b(?=[a-f]*\d)[0-9a-f]{6,}\b|\d+(?:[.,:]\d+)*", re.I)
_LETTERS = re.compile(r"[^\W\d_]{2}")


@dataclass(frozen=True, slots=True)
class Text:
    title: str
    lines: tuple[str, ...]  # prose, without a log's routine lines
    alarms: tuple[str, ...] = ()  # a log's other lines
    trace: Trace = field(default_factory=Trace)
    hosts: tuple[str, ...] = ()
    whole: str = ""  # all of the description, template included, to tell a copy by


def prepare(title: str, description: str, keys: Collection[str] = ()) -> Text:
    """`keys` are those of Jira projects. With a number one is a mention, unlike a code such as ORA-00942."""

    def unmentioned(text: str) -> str:
        return _MENTION.sub(lambda found: " " if found["key"] in (None, *keys) else found[0], text)

    title = unicodedata.normalize("NFKC", title)
    body = without_html(_ATTACHMENT.sub("", description[:MAX_CHARACTERS]), _MARKUP, " ")
    body, trace = split_trace(title, unmentioned(unicodedata.normalize("NFKC", body)))
    lines: list[str] = []
    alarms: list[str] = []
    routine: list[str] = []
    for raw in body.splitlines():
        line = raw[:MAX_LINE].lstrip("> \t")
        if log := _LOG.match(line):
            is_alarm = _ALARM.search(log[0]) or COMPLAINT.search(line)
            (alarms if is_alarm else routine).append(_plain_line(line[log.end() :]))
        else:
            lines.append(_prose(line))
    prose, logged = (tuple(dict.fromkeys(filter(None, each))) for each in (lines, alarms))
    return Text(
        " ".join(unmentioned(title).split()),
        prose,
        logged if prose or logged else tuple(filter(None, routine)),
        trace,
        tuple(dict.fromkeys(_URL.findall(f"{title} {body}")))[:_MOST_HOSTS],
        " ".join((*prose, *logged, *trace.frames)),
    )


def keys_in(text: str) -> set[str]:
    """Whatever is written like a project's key before a number."""
    return set(filter(None, _MENTION.findall(text[:MAX_CHARACTERS])))


def without_numbers(text: str) -> str:
    """The same for texts that differ only in addresses, hashes, times, counts or versions."""
    return " ".join(_NUMBERS.sub(" ", text).casefold().split())


def _prose(line: str) -> str:
    line = _BULLET.sub("", line, count=1)
    if heading := _HEADING.match(line):
        line = line[heading.end() :]
    return "" if _ENVIRONMENT.match(line) else _plain_line(line)


def _plain_line(line: str) -> str:
    line = " ".join(_URL.sub(r"\1", line).split())
    return line if _LETTERS.search(line) else ""
