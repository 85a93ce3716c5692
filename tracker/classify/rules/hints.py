"""Weaker signs of a change, tried after those in `kinds`. They stay out of the feeds."""

from tracker.classify.rules.context import AT_RUN_TIME, NO_LONGER_FAILS, STILL_FAILS, SYMPTOM
from tracker.classify.rules.kinds import KindRule
from tracker.classify.rules.terms import BEEN, GONE, REMOVE, Cue

RULES = [
    KindRule(
        "breaking",
        "low",
        "removes something",
        "Remove the old sampler",
        Cue(
            rf"(?:^|\bwe (?:have )?|: ){REMOVE}\b|\b{BEEN} {GONE}\b",
            rf"\w {GONE}\W*(?:$|\bfrom\b|\bin favou?r\b)",
        ),
        unless=AT_RUN_TIME,
        removal=True,
    ),
    KindRule(
        "deprecation",
        "low",
        "names a successor, and no removal",
        "`fit` in favor of `train`",
        Cue(
            r"^(?:(?!\b(?:\w+ed|is|are|now|remov\w+|drop|renam\w+|replace|delete)\b).)*\bin favou?r of\b",
            r"\b(?:please|should) use §~\binstead\b",
        ),
    ),
    KindRule(
        "breaking",
        "low",
        "renames, moves or replaces something",
        "Move `fit` to the trainer",
        Cue(
            r"^renam|^(?:(?:updat|chang)\w+ )?§ to §(?: in §)?(?: and\b.*)?\W*$",
            rf"\b{BEEN} (?:renamed|moved|replaced|merged|split|relocated|consolidated"
            r"|made private)\b",
            r"^(?:mov|relocat|extract)(?:e|es|ed) ~[§¤]~\b(?:to|into)\b|^moved\b|§ ?(?:->|→|=>) ?§",
            r"^(?:replaced|merged) (?:\S+ ){0,3}§|^§\W+use §|^(?:refactored|redesigned"
            r"|reorgani[sz]ed)\b~(?:§|api)",
            r"\bin favou?r of\b|\buse § instead\b(?! of)",
            r"^(?:please|users|you)\b(?! can| may)~\b(?:use|migrate|switch|update|upgrade)\b",
            rf"\b(?:by|and|also) {REMOVE} (?:the )?§",
        ),
        unless=Cue(AT_RUN_TIME.source, r"\b(?:calls?|references?|usages?|instances?|uses?) (?:to|of|with)\b"),
        removal=True,
    ),
    KindRule(
        "breaking",
        "low",
        'says "no longer"',
        "Logs are no longer flattened",
        Cue(r"\bno longer\b|\b(?:not|n't)\b~\bany ?more\b"),
        unless=SYMPTOM,
    ),
    KindRule(
        "breaking",
        "low",
        "may change a default",
        "Enable fusion by default",
        Cue(
            r"^(?:enabl|disabl|activat|turn|use|mak|mad|set|switch|chang)\w*\b~\b(?:(?:by|as) default\b"
            r"|(?<!use )the default\W*(?:$|for|in))",
            r"^defaults?\b~\bto\b|\b(?:switch|migrat|mov)\w* (?:from|to)\b~\bby default",
            r"\b(?:is|are|be) (?:\w+ed|on|off|set to \S+) by default",
        ),
    ),
    KindRule(
        "breaking",
        "low",
        "may reject what it accepted",
        "Disallow negative sizes",
        Cue(
            r"^(?:disallow|forbid|require|restrict)(?:s|e?d)?\b",
            r"\b(?:is|are) (?:\w+ly )?(?:disallowed|prohibited|not allowed)\b",
            r"\bwill (?:\w+ )?(?:raise|throw|fail|error)\b",
            r"\bmust (?:always |be |accept |implement )|\bstricter\b",
            r"\b(?:users?|you|code|callers?)\b~\b(?:must|(?:will )?needs? to|will have to)\b",
            r"\b(?:may|might|could|will|can) break\b",
        ),
        unless=STILL_FAILS,
    ),
    KindRule(
        "breaking",
        "low",
        "describes new behaviour in place of old",
        "`fit` now shuffles its input",
        Cue(
            r"^(?:previously|formerly|before this|from now on|going forward)\b|\bused to (?:be|return)\b",
            r"\b(?:starting|beginning) (?:with|from|in) (?:\S+ ){0,2}#",
            r"\bnow\b~\b(?:instead of|rather than)\b|^changed\b~§|^chang(?:e|es|ed)\b~\bfrom\b~\bto\b",
            r"\b(?:has|have|was|were)(?: been)? changed\b",
            r"\bnow (?:returns?|takes?|treats?|ignores?)\b|^switched (?:from|to)\b",
            r"§ (?:\w+ ){0,3}(?:will now|now) (?!(?:also|support|accept|allow|work|can|ha[sv]|includ|log"
            r"|correct|proper|handl|provid|offer|expos|availab|compatib|an?\b|the\b|be\b|fully|show"
            r"|print|warn|appl|cover|feature|recommend|display|detect|avoid|skip|implement|preserv|respect"
            r"|honou?r|propagat|render|report|close|set\b|infer|surface|(?:much |\w+ly )?(?:more|less|faster)"
            r"|optional|\w+able\b))\w+",
        ),
        unless=Cue(
            NO_LONGER_FAILS,
            r"^previously\b.*\b(?:incorrect|wrong|fail|error|crash|only|no\b|not\b|never|ignored"
            r"|required|could)",
            r"\bas well as\b|\bnow (?:recommends|optional)\b",
        ),
    ),
]
