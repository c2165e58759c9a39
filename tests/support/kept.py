"""What the projects in `tests/fixtures` were made with."""

# An address is part of every call's key, so a kept project needs one that outlasts the test server's port. This one
# never resolves: the test server is its proxy.
ADDRESS = "http://models.invalid/v1"
ASK = (
    *("ask", "own.jsonl", "--base-url", ADDRESS, "--cache", "ask-cache"),
    *("--model", "ash", "--model", "birch", "--judge", "cedar"),
)
GRADE = ("grade", "replies.jsonl")


def proxy_variables(endpoint):
    return {"http_proxy": endpoint.url.removesuffix("/v1"), "no_proxy": "127.0.0.1,localhost"}
