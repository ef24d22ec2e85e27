"""Documents with given relations, so that tests of the exports do not depend on a model."""

import spacy

from spacy_quore import Result

from .util import make_relation

ENGLISH, CHINESE = spacy.blank("en"), spacy.blank("zh")


def result(text, *readings, document="notes.txt", start_char=0, nlp=ENGLISH, **options):
    doc = nlp(text)
    relations = [make_relation(doc, reading, **options) for reading in readings]
    return Result(document, doc, relations, start_char)


def samples():
    return [
        result(
            "The museum lent a tapestry\nto the abbey in May.",
            "The museum | lent | a tapestry | to | the abbey | in | May",
            score=0.8123456789012345,
        ),
        result(
            "The valve does not fit the older pumps.",
            "The valve | does not fit | the older pumps",
            negated=True,
            start_char=100,
        ),
        result("The abbey may sell a mill.", "The abbey | may sell | a mill", uncertain=True),
        result(
            "The auditor suspects that the supplier forged the invoices.",
            "the supplier | forged | the invoices",
            source="The auditor",
            document="007",
        ),
        result("Tartu, a town, has fog.", "Tartu | *is | a town", "Tartu | has | fog", score=1e-7),
        result("It houses two telescopes.", "It | houses | two telescopes", document="a.txt"),
        result("It houses two telescopes.", "It | houses | two telescopes", document="b.txt"),
        result("NA follows null .", "NA | follows | null"),
        result(
            'The "R&D, East" unit co-owns the lab\'s <b> \\ patent.',
            'The "R&D, East" unit | co-owns | the lab\'s <b> \\ patent',
        ),
        result("=SUM(A1) is -5 degrees", "=SUM(A1) | is | -5 degrees", document="@list"),
        result("公司于1998年在上海成立。", "公司 | 于 | 1998年 | 在 | 上海 | 成立", nlp=CHINESE),
    ]
