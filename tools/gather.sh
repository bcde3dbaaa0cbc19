#!/usr/bin/env bash
# gather.sh ROOT PROGRAM... copies programs, the libraries that they load and the licences of those
# into a root file system of their own.
set -euo pipefail
root=$1
shift

mkdir -p "$root/usr/share/doc/sinew"
cp "$(dirname "${BASH_SOURCE[0]}")/../LICENSE" "$root/usr/share/doc/sinew/copyright"
while read -r file; do
    install -D "$file" "$root$(realpath --no-symlinks "$file")"
    # dpkg knows a library by its path before or after /lib was merged into /usr.
    real=$(realpath "$file")
    package=$(dpkg-query -S "$real" "${real#/usr}" 2>/dev/null | sed -n '1s/:.*//p') || true
    if [[ -f /usr/share/doc/$package/copyright ]]; then
        install -D -m 644 "/usr/share/doc/$package/copyright" "$root/usr/share/doc/$package/copyright"
    fi
done < <(ldd "$@" | grep -o '/[^ :]*' | cat - <(printf '%s\n' "$@") | sort -u)
