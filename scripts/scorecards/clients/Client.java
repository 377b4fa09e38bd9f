import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;

/** A hand-written loop of three attempts that reads Retry-After only as seconds. */
public class Client {
    public static void main(String[] args) throws Exception {
        var client = HttpClient.newHttpClient();
        var request = HttpRequest.newBuilder(URI.create("https://api.example.com/users")).build();
        for (int attempt = 1; ; attempt++) {
            var response = client.send(request, HttpResponse.BodyHandlers.ofString());
            int status = response.statusCode();
            if (status == 200) return;
            if (attempt == 3 || (status != 429 && status < 500)) System.exit(1);
            String hint = response.headers().firstValue("Retry-After").orElse("");
            Thread.sleep(hint.matches("\\d+") ? 1000 * Long.parseLong(hint) : 250L << attempt);
        }
    }
}
