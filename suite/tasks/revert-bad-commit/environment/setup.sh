git init -q
git config maintenance.auto false
echo /inbox/ >>.git/info/exclude
git add render.sh templates loans
git commit -qm 'Render overdue notices from templates'

sed -i 's|^      You can renew at the desk\.|      You can renew at the desk or at https://library.example.test/renew.|' templates/overdue.html
git commit -qam 'Link to online renewal'

sed -i 's/was due back on {{due_on}}/should have been returned by {{out_on}}/' templates/overdue.html templates/overdue.sms
git commit -qam 'Soften the wording of the notices'

sed -i 's/Saturday 9-13/Saturday 9-16/' templates/overdue.html
git commit -qa -F "$SETUP/footer-message.txt"

sed -i 's/^due_on=.*/&\nrenewals=0/' loans/4471.txt
git commit -qam 'Record renewals beside the due date'
git tag deployed
