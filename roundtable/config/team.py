"""What a team has written in `/roundtable setup`. A channel's own wins over the workspace's, and a file over either."""

from roundtable.config.personas import TOOLS, PersonaFile, first_line, id_of
from roundtable.debate.setup import Frozen, Persona

WORKSPACE = "workspace"  # takes the place of a channel's id
MAX_PERSONAS = 10  # of a channel, and of the workspace, so that all fit in one form


class Profile(Frozen):
    text: str
    by: str


class OwnPersona(Frozen):
    name: str
    icon: str = ""
    prompt: str

    @property
    def id(self) -> str:
        return id_of(self.name)

    def as_file(self, model: str) -> PersonaFile:
        """It has the built-in tools only: an MCP server's are granted by whoever can edit the files."""
        about, icon = first_line(self.prompt), {"icon": self.icon} if self.icon else {}
        persona = Persona(id=self.id, name=self.name, prompt=self.prompt, role=about, model=model, tools=TOOLS)
        return PersonaFile(self.name, about, persona.model_copy(update=icon))


class Written(Frozen):
    """For one channel, or for the workspace."""

    profile: Profile | None = None
    personas: tuple[OwnPersona, ...] = ()


class Team(Frozen):
    """All that applies in one channel."""

    channel: Written = Written()
    workspace: Written = Written()

    @property
    def personas(self) -> tuple[OwnPersona, ...]:
        return (*self.channel.personas, *self.workspace.personas)
