"""What an error of a model API means for the run."""

import re
import time

from pydantic_ai import exceptions as errors

from albilich.backends import keys
from albilich.backends.base import Fatal, Fault, UsageLimit
from albilich.backends.retry import LONGEST_WAIT, UNKNOWN_REST, Busy

_HOPELESS = {
    errors.ModelAuthenticationError: "the key was refused",
    errors.ModelQuotaExceededError: "the account's quota or credit is used up",
    errors.ModelNotFoundError: "the server has no such model for this account",
    errors.ModelFeatureUnsupportedError: "the model lacks a feature that Albilich needs",
}
_PASSING = (errors.ModelRateLimitError, errors.ModelUnavailableError, errors.ModelServerError)
_OUTPUT_LIMIT = re.compile(r"max_?(output_?|completion_)?tokens|maximum context length", re.IGNORECASE)
_WRONG_MODEL = re.compile(
    r"not a valid model|does not support (tools|thinking)|unsupported_(value|parameter)"
)
# Pydantic-ai files these under empty quotas, but they fill again by themselves.
_RENEWED_QUOTA = re.compile("usage_limit_reached|PerDay")


def is_refusal(error: BaseException) -> bool:
    """Whether the request never ran, and so cost nothing."""
    if isinstance(error, errors.ModelConnectionError) and error.phase in ("connect", "pool"):
        return True
    if isinstance(error, errors.ModelHTTPError):
        return not error.in_stream
    return isinstance(error, errors.UserError)


def refuses_output_limit(error: Exception) -> bool:
    # OpenRouter answers 402 when the credit would not cover the whole limit.
    refusal = isinstance(error, errors.ModelRequestRejectedError | errors.ModelQuotaExceededError)
    return refusal and bool(_OUTPUT_LIMIT.search(str(error)))


def refuses_summaries(error: Exception) -> bool:
    """OpenAI shows summaries of reasoning only to verified organisations."""
    return isinstance(error, errors.ModelRequestRejectedError) and "reasoning.summary" in str(error)


def fault_of(error: Exception, name: str, *, streamed: bool, proven: bool) -> Fault:
    """`streamed`: this answer had begun. `proven`: the backend has had an answer before."""
    said = keys.quote(str(error) or type(error).__name__)
    retry_after = error.retry_after if isinstance(error, errors.ModelAPIError) else None
    if isinstance(error, errors.ModelQuotaExceededError) and _RENEWED_QUOTA.search(str(error)):
        rest = retry_after if retry_after and retry_after > LONGEST_WAIT else UNKNOWN_REST
        return UsageLimit(f"{name} has reached a usage limit ({said}).", time.time() + rest)
    for kind, meaning in _HOPELESS.items():
        if isinstance(error, kind):
            return Fatal(f"{name}: {meaning} ({said}).")
    if isinstance(error, errors.ModelRequestRejectedError) and _WRONG_MODEL.search(str(error)):
        return Fatal(f"{name}: the server cannot use this model as asked ({said}).")
    if isinstance(error, _PASSING):
        return Busy(f"{name} is busy or failing ({said}).", retry_after)
    if isinstance(error, errors.ModelConnectionError) and not streamed:
        if error.phase == "connect" and not proven:
            return Fatal(f"{name}: the server cannot be reached ({said}). Check its address and the network.")
        if is_refusal(error) or not isinstance(error, errors.ModelTimeoutError):
            return Busy(f"{name} did not answer ({said}).")
    return Fault(f"{name}: the {'answer broke off' if streamed else 'request failed'} ({said}).")
