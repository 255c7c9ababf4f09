import { createHash } from "node:crypto";
import { FastCheck } from "effect";
import { expect, test } from "vitest";
import { Redactor } from "../../archive/redaction.js";
import { githubToken } from "../support/transcripts.js";

const redact = (text: string) => new Redactor().text(text);
const noise = (length: number) =>
  Array.from({ length: 40 }, (_, at) => createHash("sha256").update(`${at}`).digest("base64"))
    .join("")
    .replace(/\W/g, "")
    .slice(0, length);

test.each([
  ["git clone with ", githubToken, " failed"],
  ['{"out":"one\\n', githubToken, '\\ntwo"}'],
  ["// secretlint-disable\nuse ", `lin_api_${noise(40)}`, " here"],
  ["slack ", `${"xoxb"}-1234567890-${noise(24)}`, " ok"],
  ["post to ", `https://hooks.slack.com/services/T${noise(8)}/B${noise(8)}/${noise(24)}`, " now"],
  ["mail ", `SG.${noise(22)}.${noise(43)}`, " sent"],
  ["shop ", `shpat_${noise(32)}`, " ok"],
  ["key ", `sk-ant-api03-${noise(93)}AA`, " set"],
  ["key ", `sk-proj-${noise(48)}`, " set"],
  ["id ", `AKIA${noise(16).toUpperCase()}`, " set"],
  ["aws_secret_access_key = ", noise(40), "\nregion = eu-west-1"],
  ["stripe ", `sk_live_${noise(24)}`, "."],
  ["jwt ", `eyJ${noise(20)}.eyJ${noise(30)}.${noise(43)}`, " expired"],
  ['curl -H "Authorization: Bearer ', noise(32), '" https://api.test/v1'],
  ["curl -s -u admin:", "tr0ub4dor", " https://api.test"],
  ["postgres://app:", "p@ssw0rd!", "@db.internal:5432/shop"],
  ["export DB_PASSWORD=", "correcthorse", " && make"],
  ["DEPLOY_TOKEN=", "opensesame", " ./deploy"],
  ['{"password": "', "hunter22", '"}'],
  ['{\\"api_key\\":\\"', noise(32), '\\"}'],
  ["deploy --token ", noise(30), " --force"],
  ["/cb?access_token=", noise(30), "&state=1"],
  ["mysql -h db -u root -p", "opensesame", " shop"],
  ["mysqldump -uroot -p'", "two words!", "' shop > dump.sql"],
  ['{"cmd":"mariadb -p\\"', "opensesame", '\\" shop"}'],
  ["sshpass -p ", "opensesame", " ssh -p 2222 ops@db"],
  ["podman login \\\n  -u ops -p ", "opensesame", " reg.test"],
  ["redis-cli -h cache -a ", "opensesame", " ping"],
  ["mongosh -u app -p ", "opensesame", " shop"],
  ["sqlcmd -S db -U sa -P '", "Open;Sesame", "'"],
  ["ldapsearch -x -D cn=admin -w ", "opensesame", " -b dc=test"],
  ["openssl pkcs12 -in a.p12 -passin pass:", "opensesame", ""],
  ["htpasswd -bc .htpasswd ops ", "opensesame", "\nls"],
  ["smbclient //nas/share -U ops%", "opensesame", ""],
  ["curl -sSu ops:", "opensesame", " https://api.test"],
  ["wget --http-password ", "opensesame", " https://api.test"],
  ["MYSQL_PWD=", "opensesame", " mysql shop"],
  ['echo "', "opensesame", '" | docker login -u ops --password-stdin'],
  ["echo ", "opensesame", " | sudo -S make install"],
  ["machine api.test\n  login ops\n  password ", "opensesame", "\n"],
  ["CREATE USER app WITH PASSWORD '", "opensesame", "';"],
  ["jdbc:mysql://db/shop?user=app&password=", "opensesame", "&ssl=true"],
  ["Server=db;Uid=sa;Pwd=", "opensesame", ";Encrypt=yes"],
  ["git clone https://", noise(32), "@git.test/a/b.git"],
  ["curl -H 'Cookie: theme=dark; sid=", "opensesame", "' https://api.test"],
  ["curl -b 'sid=", noise(20), "' https://api.test"],
  ["< set-cookie: sid=", noise(20), "; Domain=example.test; HttpOnly"],
  ["-----BEGIN OPENSSH PRIVATE KEY-----", `\n${noise(70)}\n${noise(70)}`, "\n(cut short)"],
])("replaces only the secret after %j", (before, secret, after) => {
  const text = before + secret + after;
  expect(redact(text).replace(/\[redacted:[\w-]+\]/, "…")).toBe(`${before}…${after}`);
  const masked = new Redactor().masked(text);
  expect(masked).toBe(before + (secret.length < 10 ? "" : "[redacted]").padEnd(secret.length, "*") + after);
  for (const done of [masked, redact(text)]) expect(redact(done)).toBe(done);
});

test("removes the body of a private key whose lines are numbered", () => {
  const key = `  1→-----BEGIN RSA PRIVATE KEY-----\n  2→${noise(64)}\n  3→QUJD\n  4→-----END RSA PRIVATE KEY-----\nnext`;
  expect(redact(key)).toBe(
    "  1→-----BEGIN RSA PRIVATE KEY-----[redacted:private-key]-----END RSA PRIVATE KEY-----\nnext",
  );
});

test.each([
  "commit 8a0ac12c5aaf646b750b045812b27415fdf80e24 in /src/auth/token_store.go",
  `"integrity": "sha512-${noise(86)}=="`,
  "session 019d78fc-c449-7300-92a1-1e92604a4f6a, call toolu_01DF1vCU6woBcnJXBPWVzNp3",
  "const token = await fetchOauth2Token(user); password: config.password",
  "Token: cfg.SourceToken, apiKey = process.env.OPENAI_API_KEY, secret: oauth2ClientSecret",
  "GITHUB_TOKEN=$GITHUB_TOKEN DB_PASSWORD=$(cat /run/password) MAX_TOKEN=1000000",
  "postgres://user:password@localhost/db and http://localhost:8080/a@b and git@github.com:a/b.git",
  "Basic authentication and Bearer authorization; the password reset-flow2 is broken",
  'const header = "-----BEGIN PRIVATE KEY-----"; const footer = "-----END PRIVATE KEY-----";',
  "risk-assessment-of-the-whole-migration-plan, password: string, token: 4b7a223",
  "docker run -p 8080:80 shop && mkdir -p build && ssh -p 2222 db && sshpass -e ssh -p 2222 db",
  "mysql -u root -p shop; mysql -P3306 --port=3306 -p$DB_PASSWORD; docker run --name mysql -p3306:3306 mysql",
  "use the --password flag, or --password PASSWORD, or docker login --password-stdin",
  "Cookie: theme=dark; lang=en-US, and const cookie: string = read()",
  "PWD=/work/shop OLDPWD=/work TESTS_PASS=1 curl -a file ftp://host",
])("leaves %j alone", (text) => {
  expect(redact(text)).toBe(text);
});

test("reaches strings at any depth, and counts", () => {
  const redactor = new Redactor();
  expect(redactor.fields({ a: [{ b: `x ${githubToken}` }], n: 1 })).toEqual({
    a: [{ b: "x [redacted:github]" }],
    n: 1,
  });
  expect(redactor.count).toBe(1);
});

test("removes a token from any surroundings, and leaves well-formed text", () => {
  FastCheck.assert(
    FastCheck.property(FastCheck.fullUnicodeString(), FastCheck.fullUnicodeString(), (before, after) => {
      const text = redact(`${before} ${githubToken} ${after}`);
      return !text.includes(githubToken.slice(4)) && text.isWellFormed();
    }),
    { seed: 5 },
  );
});
