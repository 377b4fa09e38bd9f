// Prints the first IPv4 address of a name.
#include <arpa/inet.h>
#include <netdb.h>
#include <stdio.h>

int main(int argc, char **argv) {
    struct addrinfo *found;
    if (argc != 2 || getaddrinfo(argv[1], "443", NULL, &found) != 0) return 1;
    puts(inet_ntoa(((struct sockaddr_in *)found->ai_addr)->sin_addr));
}
