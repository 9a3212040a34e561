#!/bin/sh
# Stands in for every package command in the agent's shell. Only npm's read-only commands get through.

refuse() {
    echo "Refused: package installs, package runners, packages' own commands and builds do not run in this shell." >&2
    echo "Use the check, add_package and remove_package tools. npm ls and npm view work." >&2
    exit 1
}

[ "${0##*/}" = npm ] || refuse
case $1 in
    run | run-script) case $2 in -* | *build*) refuse ;; esac ;;
    ls | list | view | info | show | explain | why | outdated | search | root | prefix | test | -v | --version) ;;
    *) refuse ;;
esac
exec "$(PATH=/opt/node/bin:/usr/local/bin:/usr/bin command -v npm)" "$@"
