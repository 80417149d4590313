#!/usr/bin/env bash
# The Action's first step: install golden-hooks into a virtualenv of its own. Nothing is activated
# or added to PATH, so baseline commands keep the job's tools.
set -euo pipefail

wanted=${GOLDEN_HOOKS_ACTION_PYTHON:-}
project=$(cd "${0%/golden_hooks/hosts/github/install.sh}" && pwd)
cache=${RUNNER_TOOL_CACHE:-/nonexistent}/Python
# Work outside the checkout: its .python-version must not choose the interpreter.
[[ $wanted != */* || $wanted == /* || $wanted == ?:* ]] || wanted=$PWD/$wanted
cd "$RUNNER_TEMP"

if [[ -z $wanted || $wanted =~ ^3(\.[xX*])?$ ]]; then
  candidates=(python3 python python3.{14,13,12,11} "$cache"/3.*/*/{bin/python3,python.exe})
elif [[ $wanted =~ ^3\.[0-9]$ ]]; then
  candidates=(false) # Too old, although conda has a python3.1 that is a link to its own Python.
elif [[ $wanted =~ ^(3\.[0-9]+)(\.[xX*])?$ ]]; then
  minor=${BASH_REMATCH[1]}
  candidates=("python$minor" "$cache/$minor".*/*/{bin/python3,python.exe})
elif [[ $wanted =~ ^3\.[0-9]+\.[0-9]+$ ]]; then
  candidates=("$cache/$wanted"/*/{bin/python3,python.exe})
else
  candidates=("$wanted")
fi

# Debian's Python lacks ensurepip unless python3-venv is installed. orjson, a dependency, supports
# neither PyPy nor a free-threaded build.
probe='import ensurepip, sys, sysconfig
sys.exit(sys.version_info < (3, 11) or sys.implementation.name != "cpython"
         or bool(sysconfig.get_config_var("Py_GIL_DISABLED")))'
python=
for candidate in "${candidates[@]}"; do
  if "$candidate" -I -c "$probe" &>/dev/null; then
    python=$candidate
    break
  fi
done
if [[ -z $python ]]; then
  needed="Python 3.11 or newer with venv (PyPy and free-threaded builds do not count)"
  problem="No $needed was found"
  if [[ -n $wanted ]]; then
    quoted=${GOLDEN_HOOKS_ACTION_PYTHON//[[:cntrl:]]/ }
    problem="The input python is '${quoted//%/%25}', which names no $needed"
    [[ ! $wanted =~ ^3\.[0-9]$ ]] || problem+=" (YAML reads an unquoted ${wanted}0 as $wanted)"
  fi
  echo "::error title=golden-hooks::$problem;" \
    "run actions/setup-python first, or set the input python to a path or to 3.x"
  exit 2
fi

# A job that uses the Action twice installs it once.
key=$(printf '%s\n' "$project" "$python" | cksum)
venv=$RUNNER_TEMP/golden-hooks-venv-${key%% *}
own=$venv/bin/python
[[ ${RUNNER_OS:-} != Windows ]] || own=$venv/Scripts/python.exe
if [[ ! -e $venv/installed ]]; then
  "$python" -I -m venv --clear "$venv"
  # The job's index and proxy settings apply; those about its own packages do not.
  unset PIP_USER PIP_TARGET PIP_PREFIX PIP_ROOT PIP_CONSTRAINT PIP_REQUIRE_HASHES PYTHONPATH
  if ! "$own" -I -m pip install --quiet --disable-pip-version-check --no-input --no-compile \
    "$project"; then
    echo "::error title=golden-hooks::pip could not install golden-hooks;" \
      "let the job reach a package index, or set PIP_INDEX_URL"
    exit 2
  fi
  touch "$venv/installed"
fi
echo "python=$own" >>"$GITHUB_OUTPUT"
