"""One AutoGen team run, in AutoGen's own environment. Reads its job as JSON from stdin."""

import asyncio
import json
import sys

from autogen_agentchat.agents import AssistantAgent
from autogen_agentchat.teams import RoundRobinGroupChat, SelectorGroupChat
from autogen_ext.models.anthropic import AnthropicChatCompletionClient


def cache_prompts(messages, document):
    """AutoGen has no setting for it. The document goes ahead of each agent's own prompt, so all share its cache."""
    create, marker = messages.create, {"type": "ephemeral"}
    shared = [{"type": "text", "text": document, "cache_control": marker}] if document else []

    def cached(*, system, **request):
        return create(
            system=[*shared, {"type": "text", "text": system}], extra_body={"cache_control": marker}, **request
        )

    messages.create = cached


async def main(job):
    info = {
        "vision": False,
        "function_calling": True,
        "json_output": False,
        "family": "unknown",
        "structured_output": False,
    }
    client = AnthropicChatCompletionClient(model=job["model"], base_url=job["url"], api_key=job["key"], model_info=info)
    if job["team"] == "cached round robin":
        cache_prompts(client._client.messages, job["document"])
    agents = [
        AssistantAgent(name, client, description=name, system_message=prompt) for name, prompt in job["agents"].items()
    ]
    if job["team"] == "selector":
        team = SelectorGroupChat(agents, client, max_turns=job["turns"])
    else:
        team = RoundRobinGroupChat(agents, max_turns=job["turns"])
    await team.run(
        task=job["question"] if job["team"] == "cached round robin" else f"{job['question']}\n{job['document']}"
    )


if __name__ == "__main__":
    asyncio.run(main(json.load(sys.stdin)))
