# Owns one scratch server. It names its folder, then answers each order on its input with a line. The input ends when
# the test does, however that ends, and the server and the folder go with it.
# usage: sh keeper.sh PROGRAMS PARENT_FOLDER PASSWORD
trap '' HUP INT PIPE
programs=$1
folder=$(mktemp -d "$2/greenroom-postgres.XXXXXX") && cd "$folder" || exit
# Unlike a kill, an immediate stop frees the shared memory.
trap '"$programs/pg_ctl" stop -D data -m immediate >/dev/null 2>&1; cd / && rm -rf "$folder"' EXIT
trap exit TERM
echo "$3" >password
echo "$folder"

obey() {
    case $1 in
        create) "$programs/initdb" -D data -U postgres --pwfile password -A scram-sha-256 -E UTF8 --no-locale --no-sync ;;
        start) "$programs/pg_ctl" start -D data -t 70 -o "$2" ;;
        stop) "$programs/pg_ctl" stop -D data -t 70 -m "$2" ;;
    esac
}

while read -r order detail; do
    if obey "$order" "$detail" </dev/null >>log 2>&1; then echo done; else echo failed; fi
done
