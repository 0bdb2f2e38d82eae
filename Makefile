# `setup` may install Rust and Node for this user alone.
export PATH := $(CURDIR)/.tools/node/bin:$(HOME)/.cargo/bin:$(PATH)

.PHONY: demo test apps examples lint bench soak dist sdk release setup

demo: release
	node demo/run.mjs

test: lint
	cargo build --locked
	cargo test --locked --workspace
	node --test tests/*.test.mjs

apps: setup tests/apps/node_modules/.package-lock.json
	cargo build --locked
	node --test-reporter=spec tests/apps/run.mjs

tests/apps/node_modules/.package-lock.json: tests/apps/package-lock.json | setup
	cd tests/apps && npm ci --ignore-scripts --no-audit --no-fund

examples: setup
	cargo build --locked
	npm ci --prefix examples --ignore-scripts --no-audit --no-fund
	python3 -m pip install --quiet --upgrade --target .tools/pytest --requirement examples/pytest/requirements.txt
	node --test-reporter=spec examples/run.mjs

lint: sdk
	cargo fmt --all --check
	rustfmt --edition 2024 --check examples/rust/tests/*.rs
	cargo clippy --locked --all-targets -- -D warnings
	npx oxlint --deny-warnings
	npx tsc -p .
	npx tsc -p protocol/playwright
	npx tsc -p tests/types

LIGHTPANDA := .tools/lightpanda/lightpanda/lightpanda

bench: release tests/apps/node_modules/.package-lock.json
	scripts/setup.sh chromium-headless-shell python3-pip
	test -e $(LIGHTPANDA) || python3 -m pip install --no-deps --target .tools/lightpanda lightpanda==1.0.2
	node bench/run.mjs --lightpanda $(LIGHTPANDA) --chart docs/speed.svg
	node bench/steps.mjs

soak: release sdk
	scripts/setup.sh haproxy
	node bench/soak/run.mjs

dist: release sdk
	scripts/setup.sh patchelf
	scripts/dist.sh

sdk: setup
	npx tsc -p protocol/sdk

release: setup
	cargo build --locked --release

setup:
	scripts/setup.sh
