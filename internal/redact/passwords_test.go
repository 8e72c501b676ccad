package redact

import (
	"strings"
	"testing"

	"replaybench/internal/testkit/testenv"
)

// In each form, % stands for the password.
var (
	surePlaces = []string{
		"mysql -u root -p% shop", "mysqldump -h db \\\n  -u root -p'%' shop", "sshpass -p % ssh box", "curl -su admin:% http://api.invalid/",
		`curl --user "admin:%" host`, "docker login -u ci --password % reg.invalid", "docker login -u ci -p % reg.invalid", "tool --db-password=% run",
		"redis-cli -h cache -a % ping", "echo % | docker login --password-stdin", "openssl rsa -passin pass:% -in k", "sqlcmd -U sa -P % -Q x",
		"PGPASSWORD=% psql -h db", "DB_PASS=%\nDB_HOST=db", `export SMTP_PASSWORD="%"`, "SECRET_KEY_BASE=%", `{"password": "%"}`, `{\"db_password\":\"%\"}`,
		"<password>%</password>", "machine git.invalid login kim password %\n", "machine git.invalid\n  login kim\n  password %\n",
		"postgres://app:%@db/shop", "redis://:%@cache:6379", "app:%@tcp(db:3306)/shop", "Server=db;User Id=sa;Password=%;", "jdbc:mysql://db/x?user=a&password=%",
		"host=db user=app password=% sslmode=off", "db.invalid:5432:shop:app:%", "CREATE USER a IDENTIFIED BY '%';", `The password is "%".`,
		"mysql -e 'select 1; select 2' -u root -p%", "mysqldump --password % shop", "docker login -u a -p% reg.invalid", "htpasswd -bc users kim %",
		"echo 'kim:%' | chpasswd", "redis-cli AUTH %", "ENV DB_PASSWORD %", "os.environ['DB_PASSWORD'] = '%'", "Driver=x;Pwd={%};",
		"zip -P % a.zip f", "7z x -p% a.7z", "cqlsh -u a -p %", "mosquitto_pub -u a -P %", "lftp -u admin,% h.invalid", "requirepass %",
		"gh secret set DB_PASSWORD --body %", "rabbitmqctl add_user app %",
	}
	likelyPlaces = []string{
		"db:\n  password: %\n", "deploy --token % now", "- name: DB_PASSWORD\n  value: %\n", "The staging password is %", "(the password for the test account is %).",
		"log in as kim with password %, then look", "**Password:** %", "I changed the password to %. Try again", "curl -H 'Cookie: theme=dark; sessionid=%' host",
		"< Set-Cookie: sid=%; Path=/; HttpOnly", "curl -b sid=% host", "app.invalid\tFALSE\t/\tTRUE\t0\tsid\t%",
		"use % as the password", "my password for the staging db at work is %", "login with admin / %", `Cookie: theme="dark"; sid="%"`,
		"curl 'https://h.invalid/?a=1&b=2' -b 'sid=%'", "curl -d 'user=a&pass=%' host", `{"pass":"%"}`, `{"pwd": "%"}`,
		"get(u, auth=('admin', '%'))", "http -a admin:% h.invalid", "creds: admin:%", "sqlplus scott/%@orcl", "password - %", "the db password's %",
		"db-pass: %", `db.pw = "%"`, "./mysql -p%", `<add key="Password" value="%"/>`,
	}
)

func TestPasswordsAreKnownByTheirPlace(t *testing.T) {
	for _, password := range []string{testenv.FakeKey("7", 13), "Summer2031!x", "Xk9#qTzm!v$2Q", "KqZmXbWpLrTsNv", "Kq8Test!93xZp"} {
		for _, form := range append(surePlaces, likelyPlaces...) {
			text := strings.Replace(form, "%", password, 1) + "\nagain " + password
			if got := new(Secrets).Text(text); strings.Contains(got, password[len(password)-6:]) || !strings.HasSuffix(got, "again [redacted]") {
				t.Errorf("got %q", got)
			}
		}
	}
}

func TestPasswordsThatLookLikeSomethingElse(t *testing.T) {
	for form, password := range map[string]string{
		"DB_PASSWORD='%'": "/q7Zk{x92L", "MY_PASSWORD='%'": "<q7Zk/x92L", "postgres://app:%@db/shop": "Zq7v/Kx92@LmWp", "the password is %": "Zq7v=Kx92Lm",
		"https://%@git.invalid/a": "4f1c0a9be27d83561fa0c7e2b94d6a38", "db:\n  password: %\n": "correcthorsebattery",
	} {
		if got, want := new(Secrets).Text(strings.Replace(form, "%", password, 1)), strings.Replace(form, "%", Mask, 1); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestAWeakPasswordIsMaskedOnlyInItsPlace(t *testing.T) {
	for _, password := range []string{"swordfish", "hunter2"} {
		for _, form := range surePlaces {
			got := new(Secrets).Text(strings.Replace(form, "%", password, 1) + "\nagain " + password)
			if strings.Count(got, password) != 1 || !strings.HasSuffix(got, "again "+password) {
				t.Errorf("got %q", got)
			}
		}
	}
	if text := "POSTGRES_PASSWORD=postgres"; new(Secrets).Learn(text).In(text) != "" {
		t.Error("a weak password would keep a diff from being imported")
	}
}

func TestTalkOfPasswordsStaysWhole(t *testing.T) {
	for text := range strings.Lines(`Add a --password flag, and a --token option.
Fail when the password is wrong, or the password is too short.
The password is hashed with argon2id; the password is SHA256-hashed.
Fix the password reset/change flow, and the password field's label.
Change the password to something else.
password = request.form["password"]
password=self.password, secret=os.environ.get("SECRET")
	Password: cfg.Password,
	password: string;
	const password = await hash(user.password)
DB_PASSWORD=$DB_PASSWORD PGPASSWORD="${PW}" mysql -p"$PW" -P 3306
DB_PASSWORD=your_password_here
password: ${{ secrets.REGISTRY_PASSWORD }}
mysql -u root -p shop
mkdir -p build && docker run -p 8080:80 image
curl -u "$USER:$TOKEN" https://example.com:8443/a@b
fmt.Sprintf("postgres://%s:%s@%s/db", user, password, host)
PWD=/home/ann OLDPWD=/tmp
{"password": "Password", "secret": "<secret>"}
document.cookie = "theme=dark"; Cookie: name=value
	secret: Uint8Array
docker run --name mongo -p 27017:27017 mongo:7
Rename password to password_hash2 and set EOS_TOKEN=50256
type={show ? "password" : "text"}
first_pass = "tokenize"; GPIO_PIN=GPIO17
self.password = password2
find /var/lib/mysql -name x -print
uses: docker://node:20-slim@sha256:4f1c0a
If the password is 'invalid' show an error
--- PASS: TestV2Fetch (0.01s)
see the password docs/auth.md and password v2.1
		"serve --max-token 4096 --eos-token 50256",
`) {
		if got := new(Secrets).Text(text); got != text {
			t.Errorf("got %q", got)
		}
	}
}
