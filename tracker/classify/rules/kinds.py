"""What makes an entry a breaking change or a deprecation."""

import re
from dataclasses import dataclass

from tracker.classify.rules.terms import API, BEEN, GONE, PLATFORM, REMOVE, REQUIREMENT, RESULTS, Cue
from tracker.model import Confidence, Kind


@dataclass(frozen=True)
class KindRule:
    kind: Kind
    confidence: Confidence
    reason: str
    example: str
    cue: Cue
    removal: bool = False


# Markers, which maintainers put on an entry to declare its kind. They are read from the entry as written.

MARKERS: list[tuple[Kind, re.Pattern[str]]] = [
    (
        "breaking",
        re.compile(
            r"🚨|🔴|💥|:rotating_light:|:boom:|(?<!NON-)\bBREAKING\b|^\W*\w+(?:\([\w ,/-]{1,30}\))?!:"
            r"|(?i:[\[(]\W{0,3}(?:bc[- ]?)?breaking(?: changes?)?\W{0,3}[\])]|\[bc\]"
            r"|^\W*(?:bc[- ]|api )?(?:breaking(?: changes?)?"
            r"|backwards?[- ]incompatible(?: change)?)\W{0,3}(?::| - ))"
        ),
    ),
    ("deprecation", re.compile(r"\[deprecat(?:ion|ed?)s?\]|^\W*deprecat(?:ions?|ed)\W{0,3}:", re.I)),
    ("security", re.compile(r"\[security\]|^\W*security\W{0,3}:", re.I)),
]

# Work that users cannot meet, whatever verb it uses.
HOUSEKEEPING = Cue(
    r"\b(?:tests?|testing|unit ?tests?|ci|cd|docs?|docstrings?|documentation|readme|typos?|comments?"
    r"|lint\w*|examples?|tutorials?|notebooks?|benchmarks?|workflows?|pre-commit|codeowners|todos?"
    r"|type (?:hints?|annotations?)|(?:unused|dead|duplicated?|redundant|unnecessary|unneeded|useless"
    r"|stale|stray|extra|spurious|leftover|superfluous|incorrect|erroneous|dangling|double|unreachable"
    r"|needless|debug|excess\w*|noisy|misleading)|workarounds?|hacks?|mypy|internal(?:ly)?|overheads?"
    r"|syncs?|synchronizations?|graph breaks?|whitespace|prints?|log (?:spam|messages?|lines?)|copies)\b"
)
ELSEWHERE = Cue(
    r"\b(?:in|from|to|for) (?:the |our )?(?:\S+ )?(?:docs?|documentation|docstrings?|readme|tests?|ci"
    r"|examples?|tutorials?|description)\W*$",
    rf"^(?:{REMOVE}|replace|move)\b.*\bto (?:avoid|fix|prevent|reduce|speed|improve)\b",
    r"\b(?:notes?|messages?) (?:about|on)\b",
    r"\b(?:re-?added|restored|reinstated)\b(?<!be restored)",
)
HOUSEKEEPING_TAG = Cue(
    r"\b(?:ci|docs?|tests?|testing|chore|style|lint|benchmarks?|examples?|typing|refactor|be)\b"
)
# Taking away a limit gives users more, not less.
RELIEF = Cue(
    rf"\b{REMOVE} (?:\S+ ){{0,5}}(?:limit(?:ation)?s?|restrictions?|constraints?|need (?:to|for)"
    r"|requirement|warnings?|assert(?:ion)?s?|checks?|pins?|upper bound|caps?|usages?|uses? of|calls? to"
    r"|references?|mentions?|reliance)\b",
    r"\bno longer (?:\w+ly )?(?:crash|fail|hang|leak|error|segfault|deadlock|raise|throw|break|warn|need"
    r"|requir|caus|trigger|graph.break|experimental|necessary|corrupt|overflow|lose|miss|recompil)",
    r"\bnon.breaking\b",
    r"\b(?:not?|without|avoids?|avoiding) (?:a |any )?(?:bc.)?breaking|\bun-?deprecat",
)
# A full sentence about a name is addressed to users, unlike "Remove unused `x`".
ADDRESSED = Cue(
    rf"[§¤]\W*(?:\w+ ){{0,3}}{BEEN} (?:{GONE}|deprecated|renamed)",
    rf"\bapis? (?:in § )?{BEEN} (?:{GONE}|deprecated)",
)
FIX = Cue(
    r"^(?:(?:bug ?|hot)?fix(?:e[sd]|ing)?|resolve[sd]?|correct(?:s|ed)?|prevent(?:s|ed)?|avoid(?:s|ed)?"
    r"|revert\w*)\b"
)
ADDITION = Cue(
    r"^(?:add(?:s|ed|ing)?|introduce[sd]?|implement(?:s|ed)?"
    r"|support(?:s|ed)?(?! (?:for|of) .*\b(?:been|is|was|will) (?!added|now avail))|new|allow(?:s|ed)?"
    r"|expose[sd]?|feat)\b"
)
SECURITY = Cue(
    r"\bcve-\d|\bghsa-|vulnerabilit|security (?:fix|issue|flaw|patch)", r"(?:arbitrary|remote) code execution"
)
WRONG_RESULTS = Cue(
    r"\bsilent(?:ly)? (?:\S+ ){0,2}(?:incorrect|wrong|correctness|corrupt)",
    r"\bdata corruption\b",
    r"\b(?:incorrect|wrong|inaccurate|garbage|corrupted) (?:\S+ ){0,2}"
    rf"(?:{RESULTS}|solutions?|grads?|answers?)",
)

# Statements so plain that they count even inside a fix or an addition.
PLAIN_RULES = [
    KindRule(
        "deprecation",
        "medium",
        "announces a removal to come",
        "`fit` will be removed in 3.0",
        Cue(
            r"\b(?:will|would|to|may|going to|shall) (?:\w+ )?be (?:\w+ly )?"
            rf"(?:{GONE}|deprecated|unsupported)\b~(?:\b"
            r"(?:future|next|later|upcoming|soon|release|version|favou?r|after)|#)",
            rf"(?:{API}|\b(?:and|it|they))(?: \w+)? will (?:\w+ )?be (?:\w+ )?(?:{GONE}|deprecated)\b",
            r"\b(?:scheduled|slated|marked|planned) for (?:removal|deprecation)(?! in #)",
            r"\b(?:last|final) (?:\S+ ){0,2}(?:release|version) "
            r"(?:to|that (?:will )?|which (?:will )?) ?support",
            r"\bwill (?:become an error|change to|(?:drop|remove) support|stop (?:working|supporting))",
            r"\bin (?:a|the) (?:future|next) (?:\w+ )?(?:release|version)\b~\bwill\b",
            r"\bwill\b~\bin (?:a|the) future (?:\w+ )?(?:release|version)",
        ),
    ),
    KindRule(
        "breaking",
        "medium",
        "says that it is a breaking change",
        "This is a breaking change",
        Cue(
            r"\b(?:is|are|as) (?:an? |also an? )?(?:\w+ ){0,2}(?:bc.|compatibility.)?breaking\b",
            r"\bbreaks? (?:backwards?.)?compatibility|\bbackwards?.incompatible",
            r"\bnot backwards?.compatible",
        ),
    ),
    KindRule(
        "breaking",
        "medium",
        "tells how to keep the old behaviour",
        "Pass `lazy=True` to keep the old behavior",
        Cue(
            r"\b(?:restor|recover|keep|preserv|retain|revert|obtain|get|maintain|go back|want|enabl)\w* "
            r"(?:\S+ ){0,2}(?:old|previous|prior|original|legacy|former) (?:\w+ )?(?:behaviou?r|default)",
            r"\b(?:old|previous) behaviou?r can be\b",
        ),
    ),
    KindRule(
        "breaking",
        "medium",
        "says that results differ from before",
        "`draw` now gives other values for the same seed",
        Cue(
            rf"\b(?:now|may|might|will|can)\b~\b(?:different|other|differing) (?:\w+ ){{0,2}}{RESULTS}",
            rf"\b{RESULTS}~\b(?:will|may|might|can|now) (?:now |\w+ly )?"
            r"(?:differ|change|be (?:\w+ly )?different)\b",
            r"\b(?:(?:sub)?gradients?|numerics) now (?!support|work|flow)\w+",
            rf"\bchanges (?:the )?(?:numerical )?{RESULTS}\b",
            r"\bexpect (?:\w+ )?numerical differences",
        ),
    ),
]

RULES = [
    KindRule(
        "breaking",
        "medium",
        "removes what was deprecated",
        "Removed the deprecated `fit`",
        Cue(
            rf"\b{REMOVE} (?:\S+ ){{0,4}}(?:\S+-)?deprecated\b|\bdeprecated\b~\b{BEEN} {GONE}\b",
            rf"^deprecated ~\b{GONE}\W*$",
            rf"\b(?:has been|have been|was|were) {GONE}\b~\b(?:after|following)\b~\bdeprecat",
            rf"^{REMOVE}\b~\b(?:deprecated (?:in|since)|previously)",
            r"\b(?:finish|finali[sz]e|complete|expire)\w* (?:the )?deprecation",
            r"\bdeprecation~\b(?:expired|finali[sz]ed)|\(deprecated (?:since|in) #\)",
        ),
        removal=True,
    ),
    KindRule(
        "deprecation",
        "medium",
        "says that something is deprecated",
        "`fit` is deprecated",
        Cue(
            r"(?:^|\b(?:and|we|also|now|hard|soft)[ -]|[:,] )deprecat(?:e|es|ing)\b",
            r"^(?:soft.|hard.)?deprecated\b",
            rf"\b(?:{BEEN}|being|be|as|now|we|we have|we've|and) (?:\w+ |soft-)?deprecated\b",
            r"\bdeprecated in favou?r\b|(?:§|¤|\w) deprecated\W*(?:$|,|use\b)",
            r"^(?:\S+ ){0,4}deprecation of\b|[\w§] deprecation(?:\W*$|\W+in favou?r)",
            r"\b(?:add\w*|emits?|raises?|issues?|gives?|shows?|triggers?|throws?) "
            r"(?:\S+ ){0,2}deprecation (?:warning|notice|message)",
        ),
    ),
    KindRule(
        "breaking",
        "medium",
        "drops a platform or an old version",
        "Drop Python 3.9",
        Cue(
            rf"\b(?:{REMOVE}|stop(?:s|ped)? \w+ing|no more|end(?:ed|s)?(?= support))\b"
            rf"(?: \S+){{0,5}}? {PLATFORM}",
            rf"\b{REMOVE} (?:\w+ )?support (?:for|of) (?:\S+ ){{1,3}}(?:[<>=]+ ?)?#",
            rf"\b{REMOVE} \S+ # support",
            rf"{PLATFORM}~\b(?:{GONE}|no longer (?:supported|published|built|provided|available))\b",
            rf"\bno longer (?:supports?|ships?|publish\w*|provides?|builds?)\b~{PLATFORM}",
        ),
        removal=True,
    ),
    KindRule(
        "breaking",
        "medium",
        "raises a minimum version",
        "The minimum NumPy version is now 2.0",
        Cue(
            rf"^(?=.*(?:{REQUIREMENT}))(?=.*\b(?:now (?:\w+ )?(?:requires?|required|needs?)"
            r"|min(?:imum|imal)?|oldest)\b)(?!.*\b(?:lower|relax|loosen|reduc))",
            r"^require[sd]? (?:\S+ ){1,2}(?:>= ?)?#",
        ),
    ),
    KindRule(
        "breaking",
        "medium",
        "says that support has ended",
        "`fit` no longer accepts lists",
        Cue(
            r"\bno longer (?:be )?(?:support|accept|allow|availab|export|expos|exist|access|import"
            r"|permit|public|valid|takes?\b|works?\b|compatible|ha(?:s|ve) (?:an|any) effect|possible|a "
            r"|an |part of|included|provide)",
            r"\b(?:not|n't) (?:be )?(?:support|accept|allow|availab)\w*~\b(?:any ?more|any longer)",
            rf"\b{REMOVE} (?:(?!to )\S+ ){{0,4}}support\b",
            r"\b(?:is|are) now (?:marked (?:as )?)?(?:private|protected|unsupported|an error|invalid"
            r"|forbidden)",
            r"\b(?:can|may) no longer\b",
        ),
        removal=True,
    ),
    KindRule(
        "breaking",
        "medium",
        "says that something was removed",
        "`fit` has been removed",
        Cue(
            rf"{API}~\b{BEEN} {GONE}\b",
            rf"(?:^|\b(?:we|we have|we've|and) |: ){REMOVE} (?:\S+ ){{0,4}}\W?{API}",
            rf"{API} (?:\w+ )?{GONE}\b",
        ),
        removal=True,
    ),
    KindRule(
        "breaking",
        "medium",
        "changes a default",
        "`fit` now defaults to `lazy=False`",
        Cue(
            r"\b(?:chang|switch|flip|updat|set|increas|decreas|rais|lower|reduc|bump|modif)\w* "
            r"(?:\S+ ){0,3}(?<!by )defaults?\b",
            r"(?<!non-)\bdefaults?\b~\b(?:is now|are now"
            rf"|{BEEN} (?:changed|switched|updated|increased|reduced|flipped)|changed?s? (?:from|to)"
            r"|now (?:is|uses))\b",
            r"\bnow (?:\S+ ){0,2}defaults? to\b|\b(?:now|becomes?) the default\b",
            r"\b(?:now|no longer)\b~\bby default\b|\bby default\b~\b(?:now|no longer)\b",
            r"\bnew default\b|\bno longer defaults?\b",
        ),
    ),
    KindRule(
        "breaking",
        "medium",
        "renames or moves a name",
        "`fit` was renamed to `train`",
        Cue(
            rf"^(?:renam(?:e|es|ed|ing))\b~{API}|{API}~\b(?:{BEEN} )?renamed\b",
            rf"{API}~\b(?:{BEEN}|has|have) moved (?:to|from|into|under)\b",
            rf"§~\b{BEEN} (?:replaced|superseded) (?:by|with)\b",
            r"\b(?:is|are) now (?:called|named)\b",
        ),
    ),
    KindRule(
        "breaking",
        "medium",
        "now raises an error",
        "`fit` now raises on empty input",
        Cue(
            r"\bnow (?:\w+ly )?(?:raises?|throws?|errors?|fails?|rejects?)\b"
            r"(?! (?:an? )?(?:\w+ )?warning| (?:an? )?(?:more|better|clear|help|inform))",
            r"\b(?:an_error|error|exception) (?:is|will be) now (?:\w+ly )?(?:raised|thrown)",
            r"\bnow (?:results? in|leads? to|causes?) an? \w*error",
            r"\b(?:is|are) now (?:rejected|disallowed)",
        ),
    ),
    KindRule(
        "breaking",
        "medium",
        "asks more of callers",
        "`seed` is now required",
        Cue(
            r"\bnow (?:\w+ )?(?:required|mandatory|read.only|immutable)\b",
            r"\b(?:now|become|made)\b~\b(?:keyword|positional).only",
            r"\bnow (?:requires?|expects?)\b|\bmust now\b|\b(?:you|users|callers) should now\b",
            r"\bno (?:more|longer) optional\b|^mark\w*\b~\bas (?:required|private|protected)\b",
            r"\bnow (?:must|needs? to|ha(?:s|ve) to)\b",
            r"\bnow only (?:accepts?|supports?|takes?|works?|allows?)\b",
            r"\bnow (?:accepts?|supports?|takes?) only\b",
            r"^ma[dk]e\b~\b(?:keyword.only|positional.only|required|mandatory|private)\b",
            r"\b(?:chang\w+|new) (?:the )?(?:\S+ )?(?:signatures?|return (?:type|value)"
            r"|order of (?:the )?(?:arg|param))",
            r"\b(?:signatures?|return (?:type|value)s?)\b~\bchanged\b",
            r"\b(?:is|are) (?:now )?incompatible with\b|\bcannot be loaded\b",
        ),
    ),
    KindRule(
        "breaking",
        "medium",
        "returns something else",
        "`fit` now returns a tuple",
        Cue(
            r"\bnow (?:\w+ )?(?:returns?|produces?|yields?|outputs?|computes?|draws?|follows?)\b~\b"
            r"(?:instead of|rather than|previously|no longer)\b",
            r"§~\bnow (?:always )?(?:returns?|produces?|yields?)\b"
            r"(?! (?:the )?(?:correct|right|proper|expected))",
            r"\b(?:chang\w+) (?:the )?(?:behaviou?r|semantics)\b",
            r"\b(?:behaviou?r|semantics)\b~\b(?:has|have|was|were)(?: been)? changed\b",
        ),
    ),
    # Weaker signs. They stay out of the feeds.
    KindRule(
        "breaking",
        "low",
        "removes something",
        "Remove the old sampler",
        Cue(
            rf"(?:^|\bwe (?:have )?|: ){REMOVE}\b|\b{BEEN} {GONE}\b",
            rf"\w {GONE}\W*(?:$|\bfrom\b|\bin favou?r\b)",
        ),
        removal=True,
    ),
    KindRule(
        "breaking",
        "low",
        "renames, moves or replaces something",
        "Move `fit` to the trainer",
        Cue(
            r"^renam",
            rf"\b{BEEN} (?:renamed|moved|replaced|merged|split|relocated|consolidated|disabled"
            r"|made private)\b",
            r"^(?:mov|replac|relocat|merg)(?:e|es|ed) (?:\S+ ){0,3}§|§ ?(?:->|→) ?§",
            r"\bin favou?r of\b|\buse § instead\b(?! of)",
            r"^(?:please|users|you)\b~\b(?:use|migrate|switch|update|upgrade)\b",
            rf"\b(?:by|and|also) {REMOVE} (?:the )?§",
        ),
        removal=True,
    ),
    KindRule(
        "breaking",
        "low",
        'says "no longer"',
        "Logs are no longer flattened",
        Cue(r"\bno longer\b|\b(?:not|n't)\b~\bany ?more\b"),
    ),
    KindRule(
        "breaking",
        "low",
        "may change a default",
        "Enable fusion by default",
        Cue(
            r"^(?:enabl|disabl|turn|use|mak|mad|set|switch)\w*\b~\b(?:by|as|the) default\b",
            r"^defaults?\b~\bto\b|\b(?:switch|migrat|mov)\w* (?:from|to)\b~\bby default",
            r"\b(?:is|are|be) (?:\w+ed|on|off) by default",
        ),
    ),
    KindRule(
        "breaking",
        "low",
        "may reject what it accepted",
        "Disallow negative sizes",
        Cue(
            r"^(?:disallow|forbid|reject|enforce|require|restrict)(?:s|e?d)?\b",
            r"^(?:raise|throw)[sd]? (?:an? )?\w*(?:error|exception)",
            r"\bwill (?:\w+ )?(?:raise|throw|fail|error)\b",
            r"§~\b(?:must|(?:raises|throws) an?)\b|\bstricter\b",
            r"\b(?:users?|you|code|callers?)\b~\b(?:must|(?:will )?needs? to|will have to)\b",
            r"\b(?:may|might|could|will|can) break\b",
        ),
    ),
    KindRule(
        "breaking",
        "low",
        "describes new behaviour in place of old",
        "`fit` now shuffles its input",
        Cue(
            r"^(?:previously|formerly|before this|from now on|going forward)\b|\bused to be\b",
            r"\b(?:starting|beginning) (?:with|from|in) (?:\S+ ){0,2}#",
            r"\bnow\b~\b(?:instead of|rather than)\b|^chang(?:e|es|ed)\b~(?:§|\bfrom\b~\bto\b)",
            r"\b(?:has|have|was|were)(?: been)? changed\b",
            r"\bnow (?:returns?|takes?|treats?|ignores?)\b|^switch(?:ed)? (?:from|to)\b",
            r"§ (?:\w+ ){0,3}(?:will now|now) (?!(?:also|support|accept|allow|work|can|ha[sv]|includ|log"
            r"|correct|proper|handl|provid|offer|expos|availab|compatib|an?\b|the\b|be\b|fully|show"
            r"|print|warn))\w+",
        ),
    ),
]

# What makes a pull request's title news for users.
FOR_USERS = Cue(
    r"\bdeprecated (?:\S+ )?(?:§|arg|param|option|flag|field|env|models|method|class|command|apis?\b"
    r"|endpoint)",
    rf"^deprecat\w+ \S|\bbreaking\b|\bnow\b|\b{REMOVE} (?:\S+ ){{0,3}}support\b",
    rf"\b{REMOVE} c?python ?#|\bmin(?:imum)?\b~#|\b{BEEN} (?:{GONE}|deprecated)",
    r"\bdeprecated\W*$",
    r"^(?:\w+ )?(?:chang|switch|set|increas|decreas|updat|flip)\w*\b~\bdefault\b~(?:§|\bfrom\b~\bto\b)",
    r"^§~\bdefault|\b§ (?:arg|param|kwarg|keyword|option)",
    r"§ (?:arg(?:ument)?|param(?:eter)?|keyword|option)s? (?:from|of|in) §",
    r"\benv(?:ironment)? var",
)
IMPERATIVE = Cue(
    rf"^(?:\S+: )?(?:{REMOVE}|renam|chang|updat|set|mak|mov|switch|bump|skip|don't|do not|use|replac"
    r"|disabl|enabl|specify)"
)
REFERS_BACK = Cue(r"^(?:this|that|these|it|to|if|for|please|the (?:old|previous)|users?|you)\b")
