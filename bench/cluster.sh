#!/usr/bin/env bash
# Times a fit of an array on one thread, on two, and as two MPI processes of one
# thread each. It prints the fit's seconds and each process's peak memory, mapped
# pages included. It needs GNU time, and tenmix built with -tags mpi.
#
#	bench/cluster.sh TENMIX ARRAY [FLAG...]
set -euo pipefail
tenmix=$1
shift
work=$(mktemp -d)
trap 'rm -r "$work"' EXIT

lap() {
	local processes=$1 threads=$2
	shift 2
	rm -f "$work/peaks"
	mpirun -n "$processes" --bind-to none time -a -o "$work/peaks" -f %M \
		"$tenmix" mixed "$@" --threads "$threads" --quiet --no-report --out "$work/fit"
	printf '%d x %d thread: %.2f s; MB at the peak:%s\n' "$processes" "$threads" \
		"$(grep -Po '"fit": \K[0-9.]+' "$work/fit/result.json")" "$(awk '{printf " %.0f", $1 * 1.024e-3}' "$work/peaks")"
}

for _ in 1 2 3; do
	lap 1 1 "$@"
	lap 1 2 "$@"
	lap 2 1 "$@"
done | sort
