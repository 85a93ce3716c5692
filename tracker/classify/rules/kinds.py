"""What makes an entry a breaking change or a deprecation."""

from dataclasses import dataclass

from tracker.classify.rules.context import AT_RUN_TIME, NO_LONGER_FAILS, STILL_FAILS, SYMPTOM
from tracker.classify.rules.terms import (
    API,
    BEEN,
    GONE,
    LATER,
    PLATFORM,
    REMOVE,
    REQUIREMENT,
    RESULTS,
    WILL_BREAK,
    Cue,
)
from tracker.model.changes import Confidence, Kind


@dataclass(frozen=True)
class KindRule:
    kind: Kind
    confidence: Confidence
    reason: str
    example: str
    cue: Cue
    removal: bool = False
    # Wording that holds the cue and means something else.
    unless: Cue | None = None
    # Whether the change is only a deprecation if the entry says that the old name stays for now.
    softens: bool = False


# Statements so plain that they count even inside a fix or an addition.
PLAIN_RULES = [
    KindRule(
        "deprecation",
        "medium",
        "announces an upcoming removal",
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
            r"\b(?:is|are) going away\b|\bsubject to removal\b|\b(?:likely|plans?"
            r"|intends?) to (?:remove|drop)\b",
        ),
        unless=Cue(r"^(?:removed|dropped|deleted)\b|\bsupposed to\b"),
    ),
    KindRule(
        "deprecation",
        "medium",
        "announces an upcoming change",
        "`fit` will default to `lazy=True` in version 3.0",
        Cue(
            rf"\b{WILL_BREAK}[^;,]{{0,70}}?\b{LATER}",
            rf"^{LATER}~\b{WILL_BREAK}",
            r"\bwill (?:be|become) the (?:new )?default\b",
        ),
        unless=Cue(r"\bwill now\b|\bnow\b[^,;]{0,200}\bwill\b"),
    ),
    KindRule(
        "breaking",
        "medium",
        "says that it is a breaking change",
        "This is a breaking change",
        Cue(
            r"\b(?:is|are|as) (?:an? |also an? )?(?:\w+ ){0,2}(?:bc.|compatibility.)?breaking\b",
            r"\bbreaks? (?:backwards?.)?compatibility|\bbackwards?.incompatible",
            r"\b(?:built|compiled) against\b~\b(?:will not|won't|no longer) (?:work|import|load)",
            r"^new ~\b(?:meaning|semantics)\b",
            r"\bnot backwards?.compatible|\b(?:may|might|could|will|can) break (?:\w+ ){0,2}(?:code"
            r"|scripts|users)",
            r"\b(?:is|are)\b[^;]{0,15} (?:incompatible|not compatible|no longer compatible) with "
            r"(?:old(?:er)?|previous(?:ly)?|earlier|existing) (?:\S+ ){0,2}"
            r"(?:checkpoints|weights|models|files|code)",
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
            rf"\b(?:now|may|might|will|can)\b~(?<!and )(?<!like )\b(?:different|other"
            rf"|differing) (?:\w+ ){{0,2}}{RESULTS}",
            rf"\b(?:no longer|not)\b~\b(?:same|identical) {RESULTS}\W*(?:$|as (?:before|prev|in #|earlier))",
            rf"\b{RESULTS}~\b(?:will|may|might|can|now) (?:now |\w+ly )?"
            r"(?:differ|change|be (?:\w+ly )?different)\b",
            r"\b(?:(?:sub)?gradients?|numerics) now (?!support|work|flow)\w+",
            rf"\bchanges (?:the )?(?:numerical )?{RESULTS}\b",
            r"\bexpect (?:\w+ )?numerical differences",
        ),
        unless=Cue(r"\bcan now (?:read|load|use|take|accept|handle|pass)"),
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
            rf"^(?:we (?:have )?)?{REMOVE}\b~\b(?:which|that) {BEEN} deprecated\b",
            rf"^deprecated ~\b{GONE}\W*$",
            rf"\b(?:has been|have been|was|were) {GONE}\b~\b(?:after|following)\b~\bdeprecat",
            rf"^{REMOVE}\b~\b(?:deprecated (?:in|since)|previously)",
            rf"\b(?:previously|long|already) (?:been )?deprecated\b~\b(?:now|finally) (?:\w+ly )?{GONE}",
            rf"\b(?:is|are) now (?:fully|completely) {GONE}|^now we (?:have )?{GONE}",
            rf"^{REMOVE}\b.*\b(?:which|that|as (?:it|they)) {BEEN} deprecated\b",
            r"\b(?:finish|finali[sz]e|complete|expire)\w* (?:the )?deprecation",
            r"\bdeprecation~\b(?:expired|finali[sz]ed)|\(deprecated (?:since|in) #\)",
        ),
        unless=Cue(
            rf"\b(?:will|to) be {GONE}\b(?!.* notice)|\bdeprecated (?:\w+ )?(?:calls|usages?|uses?)\b"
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
            r"^(?:soft.|hard.|\w+ly )?deprecated\b|^§ deprecates? ",
            rf"\b(?:{BEEN}|being|be|as|now|we|we have|we've|and) (?:\w+ |soft-)?deprecated\b",
            r"\bdeprecated in favou?r\b|(?:§|¤|\w) deprecated(?:\W*$|\W*(?:[,;(-]|use\b)| (?:since|and"
            r"|as of)\b)",
            r"\b(?:it's|considered an?) deprecated\b|^(?:start|begin)\w* (?:the |a )?deprecat",
            r"^(?:\S+ ){0,4}deprecation of\b|[\w§] deprecation(?:\W*$|\W+in favou?r)",
            r"\b(?:add\w*|emits?|raises?|issues?|gives?|shows?|triggers?|throws?) "
            r"(?:\S+ ){0,2}deprecat(?:ion|ed) (?:warning|notice|message)",
            rf"\bdeprecation warnings? (?:{BEEN}|will be) (?:issued|raised|emitted|shown|printed|added)",
            r"\b(?:results? in|yields?) an? deprecation warning|\bdecided to deprecate\b",
        ),
        unless=Cue(
            r"\b(?:not|no longer|never) (?:be |been |yet )?deprecat|\bthe now deprecated\b",
            rf"\b{BEEN} {GONE}\b.*\b(?:their|its) deprecation",
        ),
    ),
    KindRule(
        "deprecation",
        "medium",
        "advises against something that still works",
        "`fit` is superseded by `train`",
        Cue(
            r"\b(?:is|are) (?:now )?(?:superseded|discouraged|obsolete|considered legacy)\b",
            r"\bshould no longer be used\b|\b(?:is|are) no longer recommended\b",
        ),
        unless=Cue(rf"\b{GONE}\b|\bwhich\b"),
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
            rf"^support for ~{PLATFORM}~\b(?:end.of.life|eol)\b",
        ),
        unless=Cue(r"\b(?:now removes|(?:may|the) remove\w*)\b(?! support)|# (?:backports?|classifiers?)\b"),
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
            r"^(?:bump|upgrad|updat|rais|increas|chang)\w* (?:\S+ ){1,3}requirements? to\b",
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
            r"\b(?:can|may) no.longer\b|\b(?:can't|cannot|can not) be\b~\bany ?more\b",
            r"\b(?:is|are) now (?:an? (?:private|protected|\w+ error)|blocked|prohibited)\b",
            r"\bno longer (?:ha(?:s|ve)|receives?|pass(?:es)?|inherits?|bundles?|being available)\b",
            r"\b(?:not|n't) (?:take|inherit|have|export|expose)\b~\bany ?more\b",
        ),
        unless=Cue(r"\bwhen (?:it|they) (?:is|are) no longer\b"),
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
        unless=AT_RUN_TIME,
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
            r"\bnew defaults?\b|\bno longer defaults?\b|\b(?:will now|is now) default\b",
            r"^defaults? to §",
        ),
        unless=Cue(
            r"(?:^|\bnow )(?:correctly|properly|optional)\b|\b(?:to|also) set (?:the|a) default\b",
            r"\b(?:always|values) set\b|\bwill (?:be|become) the (?:new )?default",
        ),
    ),
    KindRule(
        "breaking",
        "medium",
        "renames or moves a name",
        "`fit` was renamed to `train`",
        softens=True,
        cue=Cue(
            rf"^(?:renam(?:e|es|ed|ing))\b~{API}|{API}~\b(?:{BEEN} )?renamed\b",
            rf"{API}~\b(?:{BEEN}|has|have) moved (?:to|from|into|under)\b",
            rf"§~\b{BEEN} (?:replaced|superseded) (?:by|with)\b",
            r"\b(?:is|are) now (?:called|named|(?:found|located) in)\b|§ (?:is|are) now in §",
            r"^(?:the )?§ (?:\w+ )?moved (?:to|from|into)\b|^renam\w+ \S+ (?:\w+ ){0,3}(?:to|as|->) \S",
        ),
        unless=Cue(
            r"\ba renamed\b|^(?:\w+ )?(?:calls?|references?) to\b"
            r"|(?<!environment )(?<!env )(?<!§ )\bvariables?\b"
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
            r"\bnow (?:results? in|leads? to|causes?) an? \w*(?:error|exception)|\bnow (?:can|may) raise err",
            r"\b(?:is|are) now (?:rejected|disallowed)|\bnow (?:\w+ly )?(?:disallows|forbids)\b",
            r"\bwarning to (?:raising )?an error\b",
        ),
        unless=STILL_FAILS,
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
            r"\bnow (?:you )?(?:must|needs? to|ha(?:s|ve) to)\b|\b(?:must|ha(?:s|ve) to) be\b~\bnow\W*$",
            r"(?<!n't )(?<!not )\bneeds? to be (?:updated|changed|adapted|rewritten|migrated)\b",
            r"\bchanged (?:their |its )?(?:position|order)\b|\bnow an? abstract\b",
            r"\bnow only (?:accepts?|supports?|takes?|works?|allows?)\b",
            r"\bnow (?:accepts?|supports?|takes?) only\b",
            r"^ma[dk]e\b~\b(?:keyword.only|positional.only|required|mandatory|private)\b",
            r"\b(?:chang\w+|new) (?:the )?(?:\S+ )?(?:signatures?|return (?:type|value)"
            r"|order of (?:the )?(?:arg|param))",
            r"\b(?:signatures?|return (?:type|value)s?)\b~\bchanged\b",
            r"\b(?:is|are) (?:now )?incompatible with\b|\bcannot be loaded\b",
        ),
        unless=Cue(r"\bnew (?:\S+ )?keyword.only\b|(?<!must )\bnow accepts? an?\b~\bkeyword.only"),
    ),
    KindRule(
        "breaking",
        "medium",
        "stops setting or reading something",
        "Workers no longer set `WIDGET_HOME`",
        Cue(
            r"\bno longer (?:\w+ly )?(?:sets?|reads?|honou?rs?|respects?|enables?|applies|installs?|calls) "
            r"(?:the )?§"
        ),
        unless=SYMPTOM,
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
        unless=Cue(
            r"\b(?:correctly|properly)\W*$|\bcan now (?:return|yield|produce)|\bnamed ?tuple\b.*\btuple\b",
            NO_LONGER_FAILS,
        ),
    ),
]
