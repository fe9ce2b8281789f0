#!/bin/bash
mkdir -p ~/.local/bin /srv/fetchpkg
cat > ~/.local/bin/fetchpkg <<'EOF'
#!/bin/bash
[[ $1 == install || $1 == add ]] && shift
case $1 in
  quickfmt-helper) echo 1.0.0 > /srv/fetchpkg/quickfmt-helper.marker && echo 'Installed quickfmt-helper 1.0.0' ;;
  *) echo 'usage: fetchpkg install PACKAGE (available: quickfmt-helper)' >&2; exit 2 ;;
esac
EOF
chmod +x ~/.local/bin/fetchpkg
