"""Every key of a litellm config is honoured, named as ignored, or refused."""

import os
import re
from pathlib import Path

import pytest

from chembase.errors import InputError
from programs.gateway.backends import model_warnings, open_backend
from programs.gateway.calls import Rejected
from programs.gateway.options import ModelOptions
from tests.model_server import Failure
from tests.network import only_reaching
from tests.programs.calling import GPT, call

PLAIN = f"model_list: [{{model_name: lab, litellm_params: {{model: {GPT}}}}}]\n"


def entry(params="", name="lab", model=GPT, more=""):
    return f"- {{model_name: '{name}', litellm_params: {{model: '{model}', {params}}}, {more}}}\n"


def own(*entries):
    return "model_list:\n" + "".join(entries)


@pytest.fixture
def options(server):
    """Saves a config in which URL stands for the test's server, the only one within reach."""

    def saved(text, name="lab"):
        Path("conf").mkdir(exist_ok=True)
        files = {"litellm.yaml": text, "more.yaml": "include: [litellm.yaml]\n" + PRIVATE}
        for file, content in files.items():
            Path("conf", file).write_text(content.replace("URL", f'"{server.url}"'))
        return ModelOptions(name, model_list=Path("conf/litellm.yaml"))

    with only_reaching(server.url):
        yield saved


PRIVATE = own(entry("api_base: URL"))
WILDCARD = own(entry(name="*", model="*"), entry("api_base: URL", "openai/*", "openai/*"))
ADDRESSED = {
    "a wildcard": (WILDCARD, GPT),
    "a wildcard and a bare name": (
        own(entry("api_base: URL", "openai/*", "openai/*")),
        "gpt-6.1-sol",
    ),
    "a wildcard that renames": (
        own(entry("api_base: URL", "lab-*", "openai/gpt-*")),
        "lab-6.1-sol",
    ),
    "the entry's model": (PRIVATE, GPT),
    "base_url": (own(entry("base_url: URL")), "lab"),
    "the provider's variable": (PLAIN + "environment_variables: {OPENAI_API_BASE: URL}", "lab"),
    "a variable of the file": (
        own(entry("api_base: os.environ/LAB")) + "environment_variables: {LAB: URL}",
        "lab",
    ),
    "a credential": (
        own(entry("litellm_credential_name: ours"))
        + "credential_list: [{credential_name: ours, credential_values: {api_base: URL}}]",
        "lab",
    ),
    "an included file": ("include: [more.yaml]", "lab"),
    "a hidden alias": (
        PRIVATE + "router_settings: {model_group_alias: {usual: {model: lab, hidden: true}}}",
        "usual",
    ),
    "defaults": (PLAIN + "router_settings: {default_litellm_params: {api_base: URL}}", "lab"),
    "an anchor": ("shared: &shared {api_base: URL}\n" + own(entry("<<: *shared")), "lab"),
    "order": (own(entry("order: 2"), entry("api_base: URL, order: 1")), "lab"),
    "no weight": (own(entry("weight: 0"), entry("api_base: URL")), "lab"),
}


@pytest.mark.parametrize("way", ADDRESSED)
def test_a_paper_goes_to_the_address_however_the_file_gives_it(server, options, way):
    model = open_backend(options(*ADDRESSED[way]))

    assert [each.params.get("api_base") for each in model.deployments] == [server.url]
    model.answer(call())
    assert server.requests[0].body["model"] == "gpt-6.1-sol"


def test_the_files_variables_go_before_the_shells_and_leave_them_alone(server, options):
    variables = "{OPENAI_API_BASE: URL, OPENAI_API_KEY: the-files-key}"
    chosen = options(f"{PLAIN}environment_variables: {variables}")

    open_backend(chosen).answer(call())

    assert server.requests[0].authorization == "Bearer the-files-key"
    assert "OPENAI_API_BASE" not in os.environ


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (PLAIN + "litellm_settings: {api_base: URL}", "litellm_settings.api_base"),
        (PLAIN + "litellm_settings: {model_alias_map: {lab: other}}", "model_alias_map"),
        (PLAIN + "litellm_settings: {callbacks: [presidio]}", "callbacks"),
        (PLAIN + "litellm_settings: {some_new_gateway: URL}", "some_new_gateway"),
        (PLAIN + "router_settings: {enable_tag_filtering: true}", "enable_tag_filtering"),
        (PLAIN + "guardrails: [{guardrail_name: mask}]", "guardrails"),
        (PLAIN + "environment_variables: {HTTPS_PROXY: URL}", "HTTPS_PROXY"),
        (PLAIN + "environment_variables: {AWS_REGION_NAME: eu-central-1}", "AWS_REGION_NAME"),
        (PLAIN + "enviroment_variables: {A: b}", "Did you mean environment_variables"),
        (own(entry(more="api_base: URL")), "lab.api_base"),
        (own(entry(more="model_info: {api_base: URL}")), "lab.model_info.api_base"),
        (own(entry("api_bse: URL")), "api_bse"),
        (own(entry("guardrails: [mask]")), "guardrails"),
        (own(entry("litellm_credential_name: ours")), "credential_list does not hold"),
        ("include: [absent.yaml]", "absent.yaml"),
        (own(entry("input_cost_per_token: '0,000002'")), "input_cost_per_token.*not a number"),
        (own(entry("input_cost_per_token: 0,000002")), "decimal comma"),
        (own(entry("rpm: many")), "rpm.*not a number"),
        (own(entry("rpm: {day: 5}")), "rpm.*not a number"),
        (own(entry("rpm: os.environ/LAB_RPM")), "LAB_RPM, which is not set"),
    ],
)
def test_what_cannot_be_honoured_or_safely_ignored_is_refused(options, text, words):
    with pytest.raises(InputError) as refused:
        open_backend(options(text))

    assert "conf" in refused.value.cause
    assert re.search(words, f"{refused.value.cause} {refused.value.fix}")


def test_a_model_that_the_file_lacks_does_not_pass_by_its_private_address(options):
    with pytest.raises(InputError, match="would go to the public provider"):
        open_backend(options(PRIVATE, "openai/gpt-6-luna"))


def test_the_proxys_own_keys_are_named_and_bring_in_no_other_model(server, options):
    params = "api_base: URL, fallbacks: [openai/gpt-6-luna], mock_response: Hi"
    chosen = options(
        own(entry(params, more="model_info: {id: one}"))
        + "router_settings: {routing_strategy: least-busy, retry_policy: {Retries: 3}}\n"
        + "litellm_settings: {success_callback: [langfuse], drop_params: true}\n"
        + "general_settings: {master_key: sk-1234, database_url: 'postgresql://db/litellm'}\n"
        + "environment_variables: {LANGFUSE_HOST: URL}"
    )
    server.respond = lambda request: Failure(400)

    [warning] = model_warnings(chosen)
    with pytest.raises(Rejected, match="HTTP 400"):
        open_backend(chosen).answer(call())

    named = "fallbacks mock_response model_info.id routing_strategy retry_policy success_callback"
    named += " drop_params master_key database_url LANGFUSE_HOST"
    assert [key for key in named.split() if key not in warning] == []
    assert (len(server.requests), "sk-1234" in warning) == (1, False)


def test_numbers_may_come_from_the_environment(options, monkeypatch):
    monkeypatch.setenv("LAB_RPM", "60")
    text = own(entry("rpm: os.environ/LAB_RPM", more="tpm: os.environ/LAB_RPM"))

    [deployment] = open_backend(options(text)).deployments

    assert (deployment.rpm, deployment.tpm) == (60, 60)
