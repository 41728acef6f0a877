"""The stronger rival: one agent with the panel's files and tools, and the right to ask the team."""

from dataclasses import replace

from evals import roles
from evals.case import Case
from evals.meter import Bill, Meter
from evals.sides import Answered, Team
from roundtable.config.personas import TOOLS
from roundtable.config.settings import Settings
from roundtable.debate.errors import EffectError
from roundtable.debate.transcript import Passage
from roundtable.evidence.documents import documents
from roundtable.evidence.library import Library
from roundtable.evidence.readers import read_file
from roundtable.evidence.source import Source
from roundtable.evidence.tools import Toolbox
from roundtable.llm.port import Tool, ToolAnswer, ToolCall
from workers.handlers.calls import NO_CALLS_LEFT

SEATS = 4  # it may use tools as often as this many personas may in their openings
ASK_TEAM = Tool(
    "ask_team",
    "Post questions to the manager's colleagues, and get their replies.",
    {"type": "object", "properties": {"questions": {"type": "string"}}, "required": ["questions"]},
)


class Agent:
    def __init__(self, settings: Settings, meter: Meter, case: Case, team: Team) -> None:
        config = settings.config
        self.meter, self.case, self.team = meter, case, team
        self.sources = [read_file(name, data) for name, data in case.files.items()]
        library = Library([*self.sources, *_channel(case)], [], case.question, documents(config.documents))
        self.toolbox, self.allowed = Toolbox(library, config.mcp, settings.env.secret), [*TOOLS, *config.mcp]
        self.tools = [*self.toolbox.definitions(self.allowed), ASK_TEAM]
        self.calls_left, self.askings_left = SEATS * config.debate.tool_calls, config.debate.room_questions
        self.questions: list[str] = []

    def answer(self, model: str) -> Answered:
        request, bill = replace(roles.agent(model, self.case, self.sources), tools=self.tools), Bill()
        while self.calls_left > -SEATS:
            reply, cost = self.meter.ask_or_call(request)
            bill += cost
            if isinstance(reply, roles.Answer):
                return Answered(answer=reply.answer, bill=bill, questions=self.questions, colleagues=self.team.bill)
            answers = [self._run(call) for call in reply.tool_calls]
            request = replace(request, exchanges=[*request.exchanges, (reply, answers)])
        raise EffectError("error", f"{model}: the agent went on calling tools, and never answered.")

    def _run(self, call: ToolCall) -> ToolAnswer:
        if call.name == ASK_TEAM.name and self.askings_left and isinstance(call.arguments, dict):
            self.askings_left -= 1
            self.questions.append(str(call.arguments.get("questions", "")))
            replies = [f"{role}: {said}" for role, said in self.team.ask(self.questions[-1])]
            return ToolAnswer(call.id, "\n".join(replies) or "Nobody replied.")
        self.calls_left -= 1
        if self.calls_left < 0:
            return ToolAnswer(call.id, NO_CALLS_LEFT, is_error=True)
        result = self.toolbox.run(call.name, call.arguments, self.allowed)
        return ToolAnswer(call.id, result.text, result.is_error)


def _channel(case: Case) -> list[Source]:
    """The channel's history, with a passage for each thread."""
    passages = [
        Passage(
            address=f"channel {number}",
            text="\n".join(f"{each.date} {each.role}: {each.text}" for each in (post, *post.replies)),
        )
        for number, post in enumerate(case.history, 1)
    ]
    return [Source(name="channel", passages=passages)] if passages else []
