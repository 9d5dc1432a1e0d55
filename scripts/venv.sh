# shellcheck shell=sh
# Sourced by the other scripts, in the project's root: `ensure_venv ARGUMENTS...` makes .venv and
# passes the arguments to pip install, unless it has done so since pyproject.toml last changed.

find_python() {
	for python in ${PYTHON:-python3 python3.13 python3.12 python3.11}; do
		if "$python" -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null; then
			echo "$python"
			return
		fi
	done
	echo "$0: needs Python 3.11 or later; name one in PYTHON" >&2
	return 2
}

ensure_venv() {
	stamp=.venv/installed-$(echo "$PWD $*" | cat - pyproject.toml | cksum | tr ' ' -)
	[ -e "$stamp" ] && return
	echo "Installing into .venv: $*" >&2
	if ! .venv/bin/python -m pip --version >/dev/null 2>&1; then
		python=$(find_python) || exit 2
		"$python" -m venv --clear .venv || exit 2
	fi
	.venv/bin/python -m pip install --quiet --disable-pip-version-check "$@" || exit 2
	touch "$stamp"
}
