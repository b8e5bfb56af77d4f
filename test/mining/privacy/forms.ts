/**
 * One form on each line, or a form of several lines after a blank line and a ¶. The secret stands at
 * the §. A template cannot hold a raw backtick or dollar-brace, so ´ and ＄ stand in for them.
 */
const list = ({ raw }: TemplateStringsArray) =>
  raw[0]
    .trim()
    .replaceAll('´', '`')
    .replaceAll('＄', '$')
    .split('\n\n')
    .flatMap((block) => (block.startsWith('¶') ? [block.slice(1)] : block.split('\n')));

/** Model-written. Each must be caught even when the password is a plain word. */
export const passwordForms = list`
password: §
  db_password: § # staging
password = §
spring.datasource.password=§
DB_PASSWORD_PROD=§
export MYSQL_PWD=§
SSHPASS=§ sshpass -e ssh host
POSTGRES_PASSWORD: ＄{POSTGRES_PASSWORD:-§}
ENV DB_PASSWORD §
requirepass §
user, password = "deploy", "§"
masterauth §
rootpw §
psk="§"
wpa_passphrase=§
auth: { user: 'app', pass: '§' }
{"pw": "§"}
$password = '§';
'password' => '§',
password <- "§"
const PASSWORD: &str = "§";
var password string = "§"
char password[] = "§";
#define WIFI_PASSWORD "§"
storePassword "§"
define('DB_PASSWORD', '§');
os.environ.get("DB_PASSWORD", "§")
props.setProperty("password", "§");
process.env.DB_PASSWORD || '§'
if (password === '§') {
config.setPassword("§");
await page.fill('#password', '§');
host=db user=app password=§ dbname=shop
Server=db;User Id=sa;Password=§;Encrypt=true
Driver={ODBC};Uid=app;Pwd=§;
jdbc:mysql://db/shop?user=app&password=§&ssl=true
jdbc:oracle:thin:app/§@db:1521/shop
sqlplus app/§@shop
app:§@tcp(db:3306)/shop
amqp://app:§@mq:5672
machine api.invalid login app password §
db.invalid:5432:shop:app:§
*:*:*:app:§
CREATE USER app WITH PASSWORD '§';
ALTER ROLE app ENCRYPTED PASSWORD '§' VALID UNTIL 'infinity';
CREATE USER 'app'@'%' IDENTIFIED BY '§';
ALTER USER app IDENTIFIED WITH mysql_native_password BY '§';
create user app identified by §;
SET PASSWORD FOR 'app'@'%' = '§';
SET PASSWORD = PASSWORD('§');
CREATE LOGIN app WITH PASSWORD = N'§';
UPDATE users SET hash = crypt('§', gen_salt('bf'));
INSERT INTO users (id, name, password, role) VALUES (1, 'a, b', '§', 'admin');
db.createUser({ user: "app", pwd: "§" })
<password>§</password>
<wsse:Password Type="text">§</wsse:Password>
<password><![CDATA[§]]></password>
<user name="tomcat" password="§" roles="manager"/>
<add key="SmtpPassword" value="§" />
<property value="§" name="db.password"/>
<property name="connection.password">§</property>
<key>Password</key><string>§</string>
{"name": "DB_PASSWORD", "value": "§"}
[{"value": "§", "key": "password"}, {"value": "other", "key": "region"}]
ParameterKey=DBPassword,ParameterValue=§
| password | § |
**Password:** §
- Password: ´§´
the admin password is §
The password for the staging database is §.
I changed the password to § and it still fails
my password's "§", try that
use § as the password
log in with user admin and password §
Passwort: §
密码是 §
mysql -h db -u root -p§ shop
mysqladmin -u root password §
mongosh -u app -p § shop
redis-cli -h cache -a § ping
redis-cli AUTH §
sqlcmd -S db -U sa -P §
ldapsearch -x -D cn=admin -w § -b dc=shop
podman login -u app -p § registry.invalid
az login --service-principal -u app -p §
oc login -u app -p §
curl --proxy-user app:§ localhost
curl -su app:§ localhost
http -a app:§ localhost
wget --http-password=§ localhost
smbclient //nas/share -U app%§
lftp -u app,§ ftp.invalid
mosquitto_pub -u app -P § -t a
ipmitool -U admin -P § power on
keytool -list -storepass § -keystore a.jks
openssl pkcs12 -export -passout pass:§
zip -P § a.zip a
7z a -p§ a.7z a
ssh-keygen -t ed25519 -N § -f id
htpasswd -bc .htpasswd app §
rabbitmqctl add_user app §
nmcli dev wifi connect Home password §
net user app § /add
ConvertTo-SecureString "§" -AsPlainText -Force
New-Thing -Password §
java -Ddb.password=§ -jar a.jar
kubectl create secret generic db --from-literal=anything=§
gh secret set DEPLOY --body §
aws secretsmanager create-secret --name db --secret-string §
az keyvault secret set --name db-password --value §
git config --global sendemail.smtppass §
echo § | sudo -S apt update
printf '%s\n' '§' | sudo -k -S true
sudo -S true <<< "§"
echo "§" | docker login -u app --password-stdin
echo 'root:§' | chpasswd
echo -n 'app:§' | base64
requests.get(url, auth=("app", "§"))
HTTPBasicAuth('app', '§')
smtp.login(sender, "§")
DriverManager.getConnection(url, "app", "§")
mysqli_connect('db', 'app', '§', 'shop')
new NetworkCredential("app", "§")
req.SetBasicAuth("app", "§")
bcrypt.hash('§', 10)
btoa('app:§')
enable secret §
username admin privilege 15 secret 0 §
snmp-server community § RO
snmpwalk -v2c -c § switch1
user default on >§ ~* +@all
CONFIG SET requirepass §
127.0.0.1:6379> AUTH §
EXEC sp_addlogin 'app', '§';
PRAGMA key = '§';
cy.get('[name=password]').type('§')
net use Z: share /user:app §
chpasswd <<< "app:§"
Temporary password generated for root@localhost: §
mot de passe : §
jwt.sign(payload, '§')

¶machine api.invalid
  login app
  password §

¶env:
  - name: DB_PASSWORD
    value: §
  - name: REGION
    value: north

¶env:
  - name: REGION
    value: north
  - value: "§"
    name: DB_PASSWORD

¶{
  "Name": "/shop/db/password",
  "Type": "SecureString",
  "Value": "§"
}

¶variable "db_password" {
  type    = string
  default = "§"
}

¶set {
  name  = "auth.rootPassword"
  value = "§"
}

¶<property>
  <name>javax.jdo.option.ConnectionPassword</name>
  <value>§</value>
</property>

¶password: >-
  §
port: 1

¶apiVersion: v1
kind: Secret
metadata:
  name: shop
stringData:
  anything: §
type: Opaque

¶{"apiVersion":"v1","data":{"anything":"§"},"kind":"Secret","metadata":{"name":"shop"}}

¶name,password,role
app,§,admin

¶| user | password | role |
|------|----------|------|
| app  | § | admin |

¶ id | login | passwd
----+-------+--------
  1 | app   | §
(1 row)

¶USER     PASSWORD   ROLE
app      §   admin

¶expect "password:"
send "§\r"
`;

/** Model-written. Each marks its value as a token, a key or a login, however ordinary the word. */
export const markedWordForms = list`
the token is §
api key: §
API_TOKEN=§
log in with admin / §
credentials: admin:§
my api key is §, can you put it in the env file
the staging token is § btw
token is §
ok the bot token's §
use § as the api key
use § for the token
set the api token to § and restart
I changed the access token to §.
auth token: §
Token: §
API key - §
api key = §
apikey §
here's the key for the weather api: §
the stripe key is §
wifi key is §
the shared secret is §
webhook secret is "§"
the token "§" should work
export GITHUB_TOKEN=§
MAILGUN_KEY=§ npm start
  api_key: §
{"access_token": "§", "expires_in": 3600}
const apiKey = '§';
client = Client(token="§")
./deploy --token § --env prod
curl -H "Authorization: Bearer §" localhost
curl -H 'X-Api-Key: §' localhost
curl "localhost/v1/items?api_key=§&page=2"
login is admin/§
creds are bob:§
you can sign in as alice / §
test account: demo / §
login: root, §
username admin, pw §
user/pass: admin/§
log in as admin with §
default credentials (admin/§)
try admin:§ to log in
the db password is § i think
Token for the dev box is §.
the api key's just §
our internal token: §
try again with token §
use the key § for the api
api key was § last time I checked
the license key is §
my github token is § can you push
SLACK_BOT_TOKEN: §
TOKEN=§ ./run.sh
token = "§"
- **API key:** ´§´
<apiKey>§</apiKey>
os.getenv("API_TOKEN", "§")
headers={"Authorization": "Bearer §"}
vault_token: §
INSERT INTO clients (id, api_key) VALUES (1, '§');
login with bob / §
credentials for grafana are admin / §
admin login: admin / §
the login's admin/§
user: admin pass: §
log in using "admin" and "§"
admin / § should get you in
ssh in as root, password §
password is § for all test users
use password § to log in
`;

/** Here only a value that is no plain word is taken for a password. */
export const generatedForms = list`
try the password § on staging
the password I set yesterday, §, is refused
§ is the root password
log in as admin / §
the login is admin:§
scp -r app:§@files:/srv .
login(user="app", password=§)
echo -n "§" > secrets/db_password.txt
A temporary password is generated for root@localhost: §
args: ["--password", "§"]
<input type="password" value="§">

¶Password for the admin user (change it soon):
  §

¶here is the password:
´´´
§
´´´

¶$ cat db_password.txt
§

¶cat > .vault_pass <<EOF
§
EOF

¶args:
  - --requirepass
  - §
`;

/** Each must be caught when the token is hexadecimal, and so looks just like a hash. */
export const tokenForms = list`
api_keys = ["§"]
aws configure set aws_secret_access_key §
npm config set //registry.invalid/:_authToken §
_auth = §
SECRET_KEY_BASE=§
API_KEY_2=§
DD_APP_KEY: §
client-key-data: §
AccountName=shop;AccountKey=§;EndpointSuffix=invalid
PRIVATE-TOKEN: §
Authorization: token §
Authorization: SSWS §
sessionid=§; Path=/
curl -b a=§ localhost
curl -u §: localhost
vault login §
https://maps.invalid/api?key=§&q=1
https://blob.invalid/a?sv=1&sig=§
https://s3.invalid/a?X-Amz-Signature=§
https://app.invalid/callback?code=§&state=1
https://§@sentry/42
https://discord.com/api/webhooks/1234/§
https://chat.invalid/hooks/§
https://api.telegram.org/bot§
my API key is §
here is the token for the bot: §
secret_id             §
OpenAI(api_key="§")
wandb login §
Unseal Key 1: §
shop.invalid	TRUE	/	TRUE	0	remember_me	§
`;

/** Code, commands and prose that screening needs to read. */
export const harmlessForms = list`
echo "build-2024" > version.txt
args: ["--password", "--port5432"]
the token is expired
the token is missing, so the call fails
the API key is invalid.
the api key is optional
key: value
key: sunshine
the key is consistency
sort_key=name
const STORAGE_KEY = 'todos';
token = lexeme
token: Token
token: string
api_key: Optional[str] = None
api_key = settings.api_key
client = Client(api_key=api_key, token=tok)
Unexpected token: banana
the next token is banana
{"token": "hello", "logprob": -0.2}
{ type: 'word', token: 'keyword' }
eos_token = "endoftext"
MAX_TOKEN=4096
if (token === 'else') {
send the token to stripe.
add the api key to vercel
treat each character as a token
pass the token through
the token expires tomorrow
use Bearer authentication
credentials: 'include'
auth: basic
log in with email/password
sign in with Google/GitHub
login: src/auth
the login and/or signup page
add login with retry/backoff
the account is active/inactive
log in as admin with sudo
API_KEY_HEADER = 'x-api-key'
password: str
password: required
password: The password of the account.
  password: hashedPassword,
  password: value,
self.password = password
password = input
const password = await ask();
password = getpass("Password: ")
secret = get_secret("database")
fields = ("password", "email")
user, password, host = parts
password_file: /run/secrets/db
PASSWORD_MIN_LENGTH=12
token_type: bearer
secretName: shop-tls
passwordless: enabled
the password is incorrect
The password is stored in the vault.
the password is hashed with sha256 or argon2id
Reset the password to continue.
password authentication failed for user "app"
Enter password:
[sudo] password for app:
all 12 tests pass in python3.11
pass: 12
status = ok ? 'pass' : 'undecided';
if (typeof passphrase === 'boolean') {
the header identified by ´name´
session: 93a9c951-b0f3-4af4-9a26-675ce3b6eb58
See Shop2#412, Base64#encode and Parser2$Inner@1b6d3586.
| password | string | yes |
<password>＄{env.PASSWORD}</password>
<input type="password" name="password" placeholder="Password">
<label for="password">Password</label>
mysql -u root -p shop
docker run --name mysql -p3306:3306 mysql
ssh -p 2222 host
echo "$PASSWORD" | sudo -S true
echo hello | base64
cat /etc/passwd | grep daemon
src/app.py:5432:def main():
git show 9fceb02d0ae598e95dc970b74767f19372d61af8
sha256:e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855
cache_key: 9fceb02d0ae598e95dc970b74767f193
id: 123e4567-e89b-12d3-a456-426614174000
"integrity": "sha512-aB3dE6gH9jK2mN5aB3dE6gH9jK2mN5aB3dE6gH9jK2mN5=="
toolu_01aB3dE6gH9jK2mN5aB3dE6g
convertUtf8ToBase64Url(XMLHttpRequestV2Factory, TLS_ECDHE_RSA_WITH_AES_128_GCM_SHA256)
build/lib.linux-x86_64-cpython-311/pkg/v1beta1/IPv6Address_test.py
ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789

¶- name: DB_PASSWORD
  valueFrom:
    secretKeyRef:
      name: shop
      key: password
- name: REGION
  value: north

¶kind: ConfigMap
data:
  region: north

¶def connect(
    user,
    password,
    host,
):
`;
