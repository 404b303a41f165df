import copy

import pytest

from monitor.core.results import Reason, Why


@pytest.mark.parametrize("why", Why)
def test_a_reason_keeps_its_kind_through_the_store_and_a_copy(why):
    reason = why.because("the group has no outcomes")
    for again in (Reason.decode(str(reason)), copy.deepcopy(reason)):
        assert (again, again.why, again.detail) == (reason, why, "the group has no outcomes")
    assert [other for other in Why if other.covers(reason)] == [why]
    assert not why.covers(None)
