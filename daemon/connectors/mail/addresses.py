"""Mail addresses as strangers write them."""

from pydantic import TypeAdapter, ValidationError

from ....config.settings import Address

_ADDRESS: TypeAdapter[str] = TypeAdapter(Address)


def as_address(text: str) -> str | None:
    try:
        return _ADDRESS.validate_python(text)
    except ValidationError:
        return None
