#!/bin/sh
# Draws explain.png with the simdist on the PATH: two unrelated series of noise
# that share a chirp and a double pulse, in opposite order.
set -eu
picture=$(cd "$(dirname "$0")" && pwd)/explain.png
folder=$(mktemp -d)
trap 'rm -r "$folder"' EXIT
cd "$folder"

# series SEED LEVEL CHIRP PULSE, where the last two are starting positions
series() {
	awk -v seed="$1" -v level="$2" -v chirp="$3" -v pulse="$4" '
	function noise() { seed = seed * 16807 % 2147483647; return seed / 2147483647 - 0.5 }
	BEGIN {
		for (i = 0; i < 600; i++) {
			drift = 0.8 * drift + 0.7 * noise()
			value = level + drift
			t = (i - chirp) / 100
			if (t >= 0 && t < 1) value = 2.5 * sin(3.1416 * t) * sin(14 * t + 22 * t * t)
			t = (i - pulse) / 70
			if (t >= 0 && t < 1) value = 4 * exp(-(12 * t - 4) ^ 2) - 4 * exp(-(12 * t - 8) ^ 2)
			printf "%.3f\n", value + 0.15 * noise()
		}
	}'
}
series 1 1.5 70 400 >monday.csv
series 2026 -1.5 420 150 >friday.csv
simdist explain monday.csv friday.csv --metric kdiff --window 40 --bandwidth 3 --alpha 0.15 -o "$picture"
