"""Whether a model that a file names can be called and paid for."""

from difflib import get_close_matches

from roundtable.config.errors import ConfigError
from roundtable.config.files import Document, Keys
from roundtable.config.prices import LIST_PRICES, price_of
from roundtable.config.schema import Models


class Unpriced(ConfigError):
    """It refuses the debates that would use the model, and no others."""


def priced(models: Models, model: str, document: Document, keys: Keys) -> str:
    """The model's name, or an error with the config lines that would make it known."""
    if price_of(models, model):
        return model
    endpoint, slash, _ = model.partition("/")
    problem = f"The model {model} has no price, so its cost cannot be capped."
    near = get_close_matches(model.lower(), [*models.prices, *LIST_PRICES], n=1, cutoff=0.5)
    lines = ["models:"]
    if slash and endpoint not in models.endpoints:
        problem = f"The model {model} has no price, and there is no endpoint called {endpoint}."
        near = get_close_matches(endpoint.lower(), models.endpoints, n=1) or near
        lines += ["  endpoints:", f"    {endpoint}:", "      base_url: http://127.0.0.1:8080  # its address"]
    lines += ["  prices:", f'    "{model}": {{input: 3, output: 15}}  # its dollars per million tokens; 0 if free']
    advice = f"Did you mean {near[0]}? If not, add" if near else "Add"
    raise Unpriced(str(document.error(keys, f"{problem} {advice} this to config.yaml:\n\n" + "\n".join(lines))))
