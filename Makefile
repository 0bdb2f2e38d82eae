# `setup` may install Rust and Node for this user alone.
export PATH := $(CURDIR)/.tools/node/bin:$(HOME)/.cargo/bin:$(PATH)

.PHONY: demo test lint bench soak release setup

demo: release
	node demo/run.mjs

test: lint
	cargo build --locked
	cargo test --locked --workspace
	node --test tests/*.test.mjs

lint: setup
	cargo fmt --all --check
	cargo clippy --locked --all-targets -- -D warnings
	npx oxlint --deny-warnings
	npx tsc -p .

bench: release
	scripts/setup.sh chromium-headless-shell
	node bench/run.mjs

soak: release
	node bench/soak.mjs

release: setup
	cargo build --locked --release

setup:
	scripts/setup.sh
