mkdir fonts
read -r family version <fonts.lock
echo "$family $version" >fonts/installed
