import pytest

from curation.discovery.mining.ranking import by_words


@pytest.mark.parametrize(
    ("likelier", "other"),
    [
        ("Fix the sum", "Change the sum"),
        ("Don't lose the sign", "Change the sum"),
        ("Change the sum", "Add a sum, fixes #1"),
        ("Change the sum", "Fixes #12: add a sum"),
        ("Change the sum", "Fix typos"),
        ("Change the sum", "chore: fix the sum"),
        ("fix(sum): add the missing sign", "feat(sum): add a sign"),
        ("Fix the sum, closes #1", "Fix the sum"),
    ],
)
def test_words_of_mending_rank_above_those_of_other_work(likelier, other):
    assert by_words(likelier, likelier) > by_words(other, other)
