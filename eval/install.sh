# Sourced by run and check, which set $eval to this folder.
tools=$(dirname "$eval")/.tools/eval

# install puts a file's packages in a folder named after its content and the Python, once.
install() {
  local target
  target=$tools/$({ python3 -V; cat "$eval/$1"; } | cksum | cut -d ' ' -f 1)
  if [[ ! -d $target ]]; then
    rm -rf "$target.new"
    PIP_ROOT_USER_ACTION=ignore python3 -m pip install -q --disable-pip-version-check --no-deps --no-compile --only-binary :all: \
      --target "$target.new" -r "$eval/$1" >&2
    mv "$target.new" "$target"
  fi
  export PYTHONPATH=$target${PYTHONPATH:+:$PYTHONPATH} PATH=$target/bin:$PATH
}
