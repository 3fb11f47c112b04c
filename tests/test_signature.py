"""A signature's text, and comparing those that were stored."""

import pytest

from ctxrewrite import Preparer, Scorer, __version__
from ctxrewrite.signature import Signature

TEXT = "ctxsimfit|alpha:0.5|bertscore:[model:a@1|layer:17]|nsp:[model:b@2]|version:1"


def test_text_is_read_into_fields_and_parts():
    signature = Signature.parse(TEXT)
    assert (signature.subject, signature.fields["alpha"]) == ("ctxsimfit", "0.5")
    assert signature.fields["bertscore"] == Signature({"model": "a@1", "layer": "17"})
    assert str(signature) == TEXT


def test_a_difference_names_only_the_field_and_its_part():
    old, new = Signature.parse(TEXT), Signature.parse(TEXT.replace("layer:17", "layer:9"))
    assert [*old.beyond(new), *new.beyond(old)] == ["bertscore:[layer:17]", "bertscore:[layer:9]"]


@pytest.mark.parametrize("value", ["a|b", "[", "]|[", "[1, 2]", "a|pattern:b", ""])
def test_a_users_odd_value_hides_neither_itself_nor_the_version(value):
    def stored(value, version):
        text = str(Signature({"pattern": value, "version": version}, "mine"))
        return Signature.parse(text).without("version")

    assert stored(value, 1) == stored(value, 2) != stored(f"{value}|c", 1)


def test_public_signatures_are_the_text_that_earlier_releases_stored():
    assert Scorer("wer").signatures == {
        "wer": f"wer|tokens:white-space|case:kept|window:all|version:{__version__}"
    }
    assert Preparer("formality", score_column="s").signature == (
        "task:formality|sample:all|seed:0|words:4..60|context-words:any"
        f"|labels:[column:s|range:0..1]|version:{__version__}"
    )
