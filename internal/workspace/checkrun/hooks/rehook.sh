#!/bin/sh
# Stands in for node, python and uv. A script that sets NODE_OPTIONS or PYTHONPATH drops our
# hooks from them, so this puts them back. It leaves PATH first, so as not to find itself.
here=${0%/*}
hooks=${here%/*}
rest=:$PATH:
while :; do
	case $rest in
	*":$here:"*) rest=${rest%%":$here:"*}:${rest#*":$here:"} ;;
	*) break ;;
	esac
done
rest=${rest#:}
PATH=${rest%:}
case $NODE_OPTIONS in
*"$hooks/preload.cjs"*) ;;
*) export NODE_OPTIONS="--require \"$hooks/preload.cjs\"${NODE_OPTIONS:+ $NODE_OPTIONS}" ;;
esac
case $PYTHONPATH in
"$hooks" | "$hooks":*) ;;
*) export PYTHONPATH="$hooks${PYTHONPATH:+:$PYTHONPATH}" ;;
esac
exec "${0##*/}" "$@"
