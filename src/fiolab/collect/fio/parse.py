"""fio's output in any format, told by its content and never by a file's name."""

from fiolab.collect.fio.documents import find_documents
from fiolab.collect.fio.json_format import read_document
from fiolab.collect.fio.output import Output, Unreadable


def parse_output(data: bytes) -> Output:
    """The output of one fio process on one host."""
    documents, messages = find_documents(data.decode(errors="replace"))
    if not documents:
        raise Unreadable("it holds no fio results" if data.strip() else "it is empty")
    try:
        return read_document(documents[-1], messages)[-1]
    except KeyError as error:
        raise Unreadable(f"a job in it lacks {error}") from None
    except (ArithmeticError, AttributeError, LookupError, TypeError, ValueError, OSError) as error:
        raise Unreadable(f"it is damaged: {error}") from None
