"""The commonest words of English, which tell nothing of a fault."""

STOP_WORDS = frozenset(
    """a about after again all also am an and any are aren as at be because been being but by can could
    couldn d did didn do does doesn doing don e each etc for from g had has have having he hello her here hi
    his how i if in into is isn it its just like ll m may me might must my no not now of on once one only or
    other our please re s same seem seems she should shouldn so some still such t than thank thanks that the
    their them then there these they this those to too us ve very was wasn we were what when where which
    while who why will with won would you your""".split()  # noqa: SIM905
)
