"""One AutoGen team run, in AutoGen's own environment. Reads its job as JSON from stdin."""

import asyncio
import json
import sys

from autogen_agentchat.agents import AssistantAgent
from autogen_agentchat.teams import RoundRobinGroupChat, SelectorGroupChat
from autogen_ext.models.anthropic import AnthropicChatCompletionClient


async def main(job):
    info = {
        "vision": False,
        "function_calling": True,
        "json_output": False,
        "family": "unknown",
        "structured_output": False,
    }
    client = AnthropicChatCompletionClient(model=job["model"], base_url=job["url"], api_key=job["key"], model_info=info)
    agents = [
        AssistantAgent(name, client, description=name, system_message=prompt) for name, prompt in job["agents"].items()
    ]
    if job["team"] == "selector":
        team = SelectorGroupChat(agents, client, max_turns=job["turns"])
    else:
        team = RoundRobinGroupChat(agents, max_turns=job["turns"])
    await team.run(task=job["task"])


if __name__ == "__main__":
    asyncio.run(main(json.load(sys.stdin)))
