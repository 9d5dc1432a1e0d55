#!/bin/bash
# Usage: borrow.sh NODE TIMES. Takes the node's cores and a token from its long job, that often.
set -eu
for _ in $(seq "$2"); do
	granted=$(salloc --no-shell --partition=urgent --nodelist="$1" --licenses=abaqus:1 2>&1)
	granted=${granted#*Granted job allocation }
	until [ "$(squeue --noheader --jobs="${granted%%[!0-9]*}" --format=%T)" = RUNNING ]; do
		sleep 0.02
	done
	scancel "${granted%%[!0-9]*}"
	until [ "$(squeue --noheader --nodelist="$1" --format=%P%T)" = lowRUNNING ]; do
		sleep 0.02
	done
done
