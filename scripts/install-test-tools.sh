#!/usr/bin/env bash
# Installs what the integration tests need and the machine lacks. Debian's packages need root.
set -euo pipefail
cd "$(dirname "$0")/.."

missing=()
command -v javac >/dev/null || missing+=(openjdk-17-jdk-headless)
command -v mvn >/dev/null || missing+=(maven)
command -v redis-server >/dev/null || missing+=(redis-server)
command -v chromium >/dev/null || missing+=(chromium)
command -v avrocat >/dev/null || missing+=(avro-bin)
[[ -x /usr/bin/protoc && -f /usr/include/google/protobuf/timestamp.proto ]] || missing+=(protobuf-compiler libprotobuf-dev)
command -v openssl >/dev/null || missing+=(openssl)
/usr/bin/python3 -c 'import avro, snappy, zstandard' 2>/dev/null || missing+=(python3-avro python3-snappy python3-zstandard)
if ((${#missing[@]})); then
  apt-get update -qq
  DEBIAN_FRONTEND=noninteractive apt-get install -qq -y "${missing[@]}"
fi

if [[ -z ${FLINK_HOME:-} && ! -d .cache/flink/pyflink/lib ]]; then
  micromamba create -q -y -p "$PWD/.cache/flink" -c conda-forge --no-deps apache-flink-libraries=2.2.0
fi

# The package is only unpacked, as installing it would start a Prometheus server.
if [[ ! -x .cache/prometheus/usr/bin/promtool ]]; then
  mkdir -p .cache/prometheus
  (cd .cache/prometheus && { apt-get download -qq prometheus || { apt-get update -qq && apt-get download -qq prometheus; }; } && dpkg -x prometheus_*.deb .)
fi
