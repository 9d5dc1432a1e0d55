#!/bin/bash
# Usage: borrow.sh NODE TIMES. Takes the node's cores and a token from its long job, that often.
set -eu

# Usage: await TEXT OPTIONS..., until squeue with those options prints that text.
await() {
	local deadline=$((SECONDS + 60)) seen
	until seen=$(squeue --noheader "${@:2}") && [ "$seen" = "$1" ]; do
		if [ "$SECONDS" -gt "$deadline" ]; then
			echo "waited 60 s for squeue ${*:2} to print '$1'; it prints '$seen'" >&2
			exit 1
		fi
		sleep 0.02
	done
}

for _ in $(seq "$2"); do
	granted=$(salloc --no-shell --partition=urgent --nodelist="$1" --licenses=abaqus:1 2>&1)
	granted=${granted#*Granted job allocation }
	await RUNNING --jobs="${granted%%[!0-9]*}" --format=%T
	scancel "${granted%%[!0-9]*}"
	await lowRUNNING --nodelist="$1" --format=%P%T
done
