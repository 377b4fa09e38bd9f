package provider

import (
	"strings"
	"testing"
)

func checkMayWrite(t *testing.T, want bool, requests ...string) {
	t.Helper()
	for _, text := range requests {
		if MayWrite(requestOf(text)) != want {
			t.Errorf("%.120s: want %t", text, want)
		}
	}
}

const (
	form         = "|Content-Type: application/x-www-form-urlencoded||"
	signedForSTS = "|Authorization: AWS4-HMAC-SHA256 Credential=k/20270102/us-east-1/sts/aws4_request"
)

func TestOnlyKnownReadsAreForwarded(t *testing.T) {
	checkMayWrite(t, false,
		"GET a.test/items", "HEAD a.test/items", "PROPFIND a.test/dir/", "GET registry.test/send",
		"GET a.test/search?query=mutation+testing", "GET a.test/api.php?action=query", "GET a.test/x?action=settings",
		"GET a.test/api/users.json", "GET a.test/bots/list", "GET a.test/x|X-HTTP-Method-Override: GET",
		"OPTIONS api.telegram.org/bot1:k/sendMessage",
		"GET api.telegram.org/bot1:k/getMe", `POST api.telegram.org/bot1:k/getUpdates||{"timeout":30}`,
		"POST slack.com/api/conversations.history", "GET slack.com/api/users.list",
		"GET ec2.amazonaws.com/?Action=DescribeInstances", "POST localhost/|X-Amz-Target: DynamoDB_20120810.Query",
		"POST localhost/"+signedForSTS+form+"Version=1&Action=GetCallerIdentity",
		"POST a.test/r.git/git-upload-pack|Content-Type: application/x-git-upload-pack-request", "POST a.test/logs/_search",
	)
	checkMayWrite(t, true,
		"DELETE a.test/items/1", "PUT a.test/_search", "SEARCH a.test/items", "POST a.test/query", "POST a.test/api/users.list",
		"POST localhost/|X-Amz-Target: AWSCognitoIdentityService.GetId",
		"POST a.test/r.git/git-receive-pack", "POST a.test/items|X-HTTP-Method-Override: GET",
		"POST localhost/|X-Amz-Target: DynamoDB_20120810.PutItem", "POST sqs.amazonaws.com/"+form+"Action=ReceiveMessage",
		"POST ec2.amazonaws.com/?Action=DescribeInstances"+form+"Action=TerminateInstances",
		"POST b.s3.amazonaws.com/key"+form+"Action=GetObject", "POST a.test/"+form+"Action=GetPaid",
	)
}

func TestAGetCanWrite(t *testing.T) {
	checkMayWrite(t, true,
		"GET api.telegram.org/botTOKEN/sendMessage?text=x", "GET localhost:8081/bot12%3Ak/SENDMESSAGE",
		"GET api.telegram.org/bot1:k/getUpdates?offset=7", `POST api.telegram.org/bot1:k/getUpdates||{"offset":7}`,
		"GET localhost/?Version=1&Action=TerminateInstances", "HEAD ec2.amazonaws.com/?%41ction=RunInstances",
		"GET ec2.amazonaws.com/?Action=DescribeInstances&Action=StopInstances",
		"GET slack.com/api/files.delete", "GET localhost/api/chat.postMessage?text=x",
		"GET a.test/x|X-HTTP-Method-Override: DELETE", "GET a.test/x|X-HTTP-Method: MERGE", "GET a.test/x?_method=put",
		"GET graph.facebook.com/1?method=delete", "GET a.test/rest?method=photos.delete", "GET a.test/x?action=sendMail",
		"GET api.vk.com/method/messages.send", "GET ci.test/job/deploy/build?token=t",
		"GET a.test/graphql?query=mutation%7Bstar%7D", "GET a.test/api?query=mutation+M{star}", `GET a.test/graphql||{"query":"mutation{star}"}`,
		"POST a.test/oauth/token|X-HTTP-Method-Override: DELETE",
	)
}

func TestSignInIsAnAllowList(t *testing.T) {
	checkMayWrite(t, false,
		"POST a.test/oauth/token", "POST login.test/72f988bf-86f1-41af-91ab-2d7cd011db47/oauth2/v2.0/token",
		"POST github.com/login/oauth/access_token", "POST api.github.com/app/installations/1/access_tokens",
		"POST a.test/token"+form+"client_id=c&grant_type=client_credentials", `POST a.test/api/token||{"grant_type":"password"}`,
		`POST a.test/api/v1/auth/login||{"user":"u","password":"p"}`, "POST vault.test/v1/auth/approle/login",
		"POST sts.amazonaws.com/"+form+"Action=AssumeRole",
	)
	checkMayWrite(t, true,
		"POST gitlab.com/api/v4/groups/acme/access_tokens", "POST gitlab.com/api/v4/projects/7/access_tokens",
		"POST a.test/v1/payment/token", "POST a.test/v1/token", "POST a.test/users/7/token", "POST a.test/api/v2/oauth/tokens",
		"POST a.test/groups/oauth-team/access_tokens", "POST a.test/apps"+form+"name=x&grant_type=password",
		"POST a.test/v1/auth/email/login",
		`POST a.test/login||{"email":"a@a.test"}`, `POST a.test/users/ann/login||{"password":"new"}`, "DELETE a.test/oauth/token",
	)
}

func TestGraphQLIsHeldUnlessItOnlyQueries(t *testing.T) {
	const post = "POST a.test/graphql||"
	checkMayWrite(t, false,
		post+`{"query":"{viewer{id}}"}`, post+"\ufeff"+`{"query":"query Q{a}","id":null}`, post+`[{"query":"{a}"},{"query":"query{b}"}]`,
		post+`{"query":"# mutation\nquery mutation($a:I={b:1}){c(d:\"} mutation {\\\"\")} fragment F on T{mutation}"}`,
		post+`{"query":"{a(b:\"\"\"\n\"} mutation {\\\"\"\" \"\"\")}"}`,
		"POST a.test/graphql|Content-Type: application/graphql||{a}", "POST a.test/graphql"+form+"query=%7Ba%7D",
		"GET a.test/graphql?query=%7Ba%7D",
	)
	checkMayWrite(t, true,
		post+`{"query":"mutation{star}"}`, post+`{"query":"\ufeffmutation{star}"}`, post+"\ufeff"+`{"query":"mutation{star}"}`,
		post+`{"query":"# note\rmutation{star}"}`, post+`{"query":"query{a(b:\"\\\"{\")} mutation{star}"}`,
		post+`{"query":"query($a:I={b:1}){c} mutation{star}"}`, post+`{"query":"\"\"\"about\"\"\" mutation{star}"}`,
		post+`[{"query":"{a}"},{"query":"mutation{star}"}]`, post+`{"query":"{a}","Query":"mutation{star}"}`,
		post+`{"query":"{a}"}{"query":"mutation{star}"}`, post+`{"query":"{a"}`, post,
		post+`{"extensions":{"persistedQuery":{"sha256Hash":"ab"}}}`, post+`{"query":"{a}","documentId":"ab"}`,
		post+`{"query":"{a}","variables":"`+strings.Repeat("x", keepRequest)+`"}`,
		`POST a.test/graphql?query=mutation{star}||{"query":"{a}"}`, "POST a.test/graphql"+form+"query={a}&query=mutation{star}",
		"POST a.test/graphql|Content-Type: application/graphql||mutation{star}", "POST a.test/graphql/search",
	)
}

func TestBatchIsHeldUnlessEveryItemReads(t *testing.T) {
	batch := func(item string) string {
		return `POST a.test/v1.0/$batch||{"requests":[{"method":"GET","url":"/me"},` + item + `]}`
	}
	checkMayWrite(t, false, batch(`{"method":"get","url":"/users"}`))
	checkMayWrite(t, true,
		batch(`{"method":"POST","url":"/me/query"}`), batch(`{"method":"POST","url":"/oauth/token"}`), batch(`{"url":"/me"}`),
		batch(`{"method":"GET","Method":"DELETE","url":"/me"}`), batch(`{"method":"GET","url":"/me","headers":{"X-HTTP-Method":"DELETE"}}`),
		batch(`{"method":"GET","url":"/me"}],"requests":[{"method":"DELETE","url":"/me"}`),
		"POST a.test/$batch|Content-Type: multipart/mixed; boundary=b||--b",
	)
}

func FuzzMayWrite(f *testing.F) {
	f.Add(`query Q($a:I={b:"}"}){c(d:"""x""")} # e`)
	f.Fuzz(func(t *testing.T, document string) {
		MayWrite(requestOf(document))
		if documentEffect(document) == Reads && documentEffect(document+"\nmutation{star}") == Reads {
			t.Errorf("%q hides a mutation that follows it", document)
		}
	})
}
