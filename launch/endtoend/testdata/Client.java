import java.net.HttpURLConnection;
import java.net.Proxy;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;

/** Posts once through each of Java's clients, neither by way of a proxy. */
public class Client {
    public static void main(String[] args) throws Exception {
        URI uri = URI.create(args[0]);
        HttpRequest request = HttpRequest.newBuilder(uri).header("Content-Type", "application/json")
                .POST(HttpRequest.BodyPublishers.ofString("{}")).build();
        HttpClient.newBuilder().proxy(HttpClient.Builder.NO_PROXY).build().send(request, HttpResponse.BodyHandlers.discarding());

        HttpURLConnection connection = (HttpURLConnection) uri.toURL().openConnection(Proxy.NO_PROXY);
        connection.setDoOutput(true);
        connection.setRequestProperty("Content-Type", "application/json");
        connection.getOutputStream().write("{}".getBytes());
        connection.getInputStream().readAllBytes();
    }
}
