#!/usr/bin/env bash
# Makes .cache/python, the environment in which tests run the real Python exporters and frameworks.
set -euo pipefail
cd "$(dirname "$0")/../.."

wanted=test/servers/requirements.txt
installed=.cache/python/requirements.txt
if cmp -s "$wanted" "$installed"; then exit; fi

python3 -m venv --clear .cache/python
.cache/python/bin/pip install --quiet --disable-pip-version-check --no-compile --requirement "$wanted"
cp "$wanted" "$installed"
