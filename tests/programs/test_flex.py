"""The flex tier: half the price, a longer wait, and the same reply."""

import pytest

from programs.gateway.calls import NoCapacity
from programs.gateway.hosted import backend as hosted
from programs.gateway.waiting import with_retries
from tests.model_server import Answer, Failure
from tests.programs.calling import GPT, backend, call, gateway, in_turn, listed

STANDARD_USD = 1000 * 2e-6 + 100 * 1e-5


@pytest.mark.parametrize("api", ["responses", "chat"])
@pytest.mark.parametrize("provider", ["openai", "azure"])
def test_flex_is_asked_for_and_priced_at_the_tier_that_served(server, provider, api):
    in_turn(server, "Hi", Answer("Hi", changes={"service_tier": "default"}))
    params = {"model": f"{provider}/gpt-6.1-sol", "api_key": "a-key"}
    flex = listed(server, params, api=api, service_tier="flex")

    half, full = flex.answer(call()), flex.answer(call())

    assert server.requests[0].body["service_tier"] == "flex"
    assert (half.tier, half.usd) == ("flex", pytest.approx(STANDARD_USD / 2))
    assert (full.tier, full.usd) == ("standard", pytest.approx(STANDARD_USD))
    assert flex.quote(call()).usd_per_output_token == 5e-6


def test_a_reply_is_bought_once_whichever_tier_asks(server):
    in_a_file = listed(server, {"model": GPT, "service_tier": "flex"})

    for model in (in_a_file, backend(server, GPT, service_tier="flex"), backend(server, GPT)):
        assert gateway().ask(model, call()).tier == "flex"
    assert len(server.requests) == 1


def test_a_model_without_flex_says_so_and_is_not_asked_for_it(server):
    model = backend(server, "openai/gpt-6.2-sol", service_tier="flex")

    assert model.answer(call()).tier == "standard"
    assert "service_tier" not in server.requests[0].body
    assert "no flex tier" in model.warnings[0]


def test_a_flex_call_may_take_15_minutes_unless_the_user_sets_a_timeout(server, monkeypatch):
    waits, wait = [], hosted.before_deadline
    monkeypatch.setattr(hosted, "before_deadline", lambda r, t: waits.append(t) or wait(r, t))

    for options in ({}, {"service_tier": "flex"}, {"service_tier": "flex", "timeout": 70}):
        backend(server, GPT, **options).answer(call())

    assert waits == [600, 900, 70]


def test_no_capacity_is_free_and_waited_out_beyond_the_retries(server):
    full = Failure(429, "Resource Unavailable", code="resource_unavailable")
    model, pauses = backend(server, GPT, service_tier="flex"), []
    in_turn(server, *[full] * 6, "At last", *[full] * 25)

    assert with_retries(lambda: model.answer(call()), 1, pauses.append)[0].text == "At last"
    pauses.clear()
    with pytest.raises(NoCapacity, match="service_tier=standard") as failure:
        with_retries(lambda: model.answer(call()), 1, pauses.append)

    assert (failure.value.usd, sum(pauses) > 20 * 60) == (0, True)
