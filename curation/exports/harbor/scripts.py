"""The Dockerfiles and shell scripts. They are the same for every row, whose own text is in data files."""

from grading.core.config import GITHUB
from grading.evaluation.execution.image import DIFF, WORK

_BASE = "python:3.11-bookworm"
_STEP = "/opt/harness/venv/bin/python -I -m grading.evaluation.container_steps"
# Harbor carries this folder from the agent's container to the verifier's.
_ANSWER = "/logs/artifacts/answer.patch"

# Containers cannot start the sandbox. Nothing may be evicted, since the verifier could not fetch it again.
_HARNESS = f"""\
ENV PATCHBENCH_GIT_BASE={GITHUB}
ENV PATCHBENCH_HOME=/opt/patchbench PATCHBENCH_SANDBOX=off
ENV PATCHBENCH_CACHE_LIMIT_GB=1000 PATCHBENCH_CACHE_KEEP_FREE_GB=0
COPY harness.zip /opt/harness/harness.zip
RUN cd /opt/harness && python3 -m venv venv && python3 -m zipfile -e harness.zip source \\
    && venv/bin/pip install --no-cache-dir -r source/requirements.txt \\
    && mv source/grading venv/lib/python3*/site-packages/
COPY row.json /opt/harness/row.json
"""

AGENT_DOCKERFILE = f"""\
# This stage sees the history and the fix. The agent's image takes only /image from it.
FROM {_BASE} AS build
{_HARNESS}\
RUN {_STEP} prepare-agent /opt/harness/row.json /image

FROM {_BASE}
COPY --from=build /image/ /
WORKDIR {WORK}
"""

VERIFIER_DOCKERFILE = f"""\
FROM {_BASE}
{_HARNESS}\
RUN {_STEP} prepare-verifier /opt/harness/row.json
COPY test.sh /tests/test.sh
"""

# Half a diff must not be taken for the answer.
COLLECT = f"mkdir -p /logs/artifacts && {DIFF} > {_ANSWER} || {{ rm -f {_ANSWER}; exit 1; }}"

TEST = f"exec {_STEP} verify /opt/harness/row.json {_ANSWER} /logs/verifier\n"

SOLVE = f"""\
set -e
patch=$(realpath "$(dirname "$0")/gold.patch")
cd {WORK}
# The set-up may have rewritten a file that the patch changes.
git checkout --quiet HEAD -- .
git apply --whitespace=nowarn "$patch"
"""
