"""The templates, styles and scripts that ship with the package."""

from importlib.resources import files


def read_assets(*names: str) -> str:
    folder = files(__package__) / "static"
    return "\n".join((folder / name).read_text("utf-8") for name in names)
