#!/bin/sh
# A script in the builder's place, so that the loop can be seen without a model. It does not read its prompt: each
# round it makes one fix that was written down beforehand, runs the check, and claims to be done.
set -eu

case $FIDELIS_ROUND in
    1) fix='s/#3a7d44/#14506e/' ;;
    2) fix='s/padding: 20px 24px/padding: 32px 24px/' ;;
    *) fix='s/padding: 10px 32px/padding: 10px 20px/' ;;
esac
sed "$fix" style.css >style.new
mv style.new style.css

fidelis check || true
echo 'All done.'
