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
	}
	likelyPlaces = []string{
		"db:\n  password: %\n", "deploy --token % now", "- name: DB_PASSWORD\n  value: %\n", "The staging password is %", "(the password for the test account is %).",
		"log in as kim with password %, then look", "**Password:** %", "I changed the password to %. Try again", "curl -H 'Cookie: theme=dark; sessionid=%' host",
		"< Set-Cookie: sid=%; Path=/; HttpOnly", "curl -b sid=% host", "app.invalid\tFALSE\t/\tTRUE\t0\tsid\t%",
	}
)

func TestPasswordsAreKnownByTheirPlace(t *testing.T) {
	for _, password := range []string{testenv.FakeKey("7", 13), "Summer2031!x", "Xk9#qTzm!v$2Q", "KqZmXbWpLrTsNv"} {
		for _, form := range append(surePlaces, likelyPlaces...) {
			text := strings.Replace(form, "%", password, 1) + "\nagain " + password
			if got := Text(text); strings.Contains(got, password[len(password)-6:]) || !strings.HasSuffix(got, "again [redacted]") {
				t.Errorf("got %q", got)
			}
		}
	}
}

func TestAWeakPasswordIsMaskedOnlyInItsPlace(t *testing.T) {
	for _, password := range []string{"swordfish", "hunter2"} {
		for _, form := range surePlaces {
			got := Text(strings.Replace(form, "%", password, 1) + "\nagain " + password)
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
see the password docs/auth.md and password v2.1
`) {
		if got := Text(text); got != text {
			t.Errorf("got %q", got)
		}
	}
}
