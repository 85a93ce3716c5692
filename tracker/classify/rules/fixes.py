"""What a fix mends, by its words: a vulnerability, or results that were wrong. They read lower case."""

from tracker.classify.rules.terms import Cue

SECURITY = Cue(
    r"\bcve-\d|\bghsa-|vulnerabilit|security[ -](?:fix|issue|flaw|patch|release|hardening|risk|update)",
    r"(?:arbitrary|remote) (?:code|command) execution|arbitrary (?:\S+ ){0,2}(?:files?|imports?)\b",
    r"(?:path|directory)[ -]traversal|zip[ -]slip|(?:code|command|shell|template|sql) injection",
    r"supply[ -]chain|denial[ -]of[ -]service|\b(?:redos|ssrf|xss|rce)\b|\bmalicious",
    r"(?:unsafe|insecure) (?:pickle|deseriali[sz]ation|eval)|auth(?:entication|orization)? bypass",
)

# What training or inference computes, as opposed to what surrounds it.
_QUANTITY = (
    r"\b(?:loss(?:es)?(?! (?:type|function|kwargs))|grad(?:ient)?s?(?! checkpoint| enabled| scaler)|logits?"
    r"|log.?prob\w*|rewards?|advantages?|learning rate|lr|seeds?|rng|weights|eos|labels"
    r"|(?:attention|causal) mask|(?:half|mixed) precision|probabilit\w+|numerics"
    r"|predictions|entropy|kl|perplexity|tokens)\b"
)
_RESULT = r"\b(?:results?|outputs?|values?|solutions?|answers?|generations?|samples|indices|text|scores?)\b"
_WRONG = r"\b(?:incorrect\w*|wrong\w*|inaccura\w+|erroneous\w*)\b"
_DISTORTED = (
    r"\b(?:double|twice|over.?count\w*|inflat\w+|scal(?:ed|ing)|normali[sz]\w+|mask(?:ed|ing)|dropp(?:ed|ing)"
    r"|lost|ignored|shift\w*|off.by.one|(?:mis)?(?:computation|calculation)|aggregation|averag\w+|instead of"
    r"|not (?:being|produc\w+|applied|updated)|reset|re-?init\w*|overwrit\w+|misalign\w*|biased|stale)\b"
)
# These say so outright.
DAMAGE = Cue(
    r"\bsilent(?:ly)? (?:\S+ ){0,2}(?:incorrect|wrong|correctness|corrupt|drop|truncat|produc)",
    r"\bcorrupt(?:ed|ion|s|ing)\b(?! (?:\S+ )?(?:cache|file|download|install))",
    r"\b(?:garbage|garbled|gibberish)\b(?! coll)",
    rf"{_WRONG} (?:\S+ ){{0,2}}{_RESULT}",
)
# In a title, these do too.
WRONG_RESULTS = Cue(
    DAMAGE.source,
    rf"\bnon.?deterministic (?:\S+ )?{_RESULT}",
    r"\bnow (?:\w+ly )?(?:pass|forward|use|appl|respect|tak|account)\w* (?:\w+ ){0,2}(?:sample|class) weight",
    r"\b(?:accuracy|correctness|numerical|precision) (?:issue|problem|bug|drop|regression|degradation|loss)",
    r"\bnumerical instab|\bnans?\b(?! (?:check|detect|handling))",
)
# Another value takes the place of one that was returned.
OTHER_VALUE = Cue(r"\b(?:returns?|uses?)\b~\b(?:value|threshold|result|score)s?\b~\binstead of\b")
# These do where nothing says that the fault was loud.
DISTORTS = Cue(rf"(?:{_WRONG}|{_DISTORTED})~{_QUANTITY}", rf"{_QUANTITY}~(?:{_WRONG}|{_DISTORTED})")
# Too little to call a fix one of wrong results, and enough to put it before other fixes.
COMPUTES = Cue(
    rf"(?!tokens|labels|weights){_QUANTITY}",
    _WRONG,
    r"\b(?:silently|ignored|freez\w+|frozen|race|chat template|truncat\w+)\b",
)
LOUD = Cue(
    r"error\b|\b(?:errors|crash\w*|rais\w+|exceptions?|fail\w*|hangs?|deadlock|oom|memory|segfault|assert\w*"
    r"|devices?|shapes?|compil\w+|imports?|speed|perf\w*|slow\w*)\b"
)
NOT_COMPUTED = Cue(
    r"\b(?:tests?|testing|ci|docs?|doc.?strings?|documentation|readme|typos?|comments?|examples?|notebooks?"
    r"|benchmarks?|type (?:hints?|annotations?)|typing|expect\w+|flaky|messages?|warnings?"
    r"|logg?(?:ing|ed|er|s)?|progress bar|links?|names?|following)\b"
)
