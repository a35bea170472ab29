#include "validation/request/client.hpp"

#include <fcntl.h>
#include <openssl/ssl.h>
#include <sys/socket.h>

#include <array>

#include "core/owned.hpp"
#include "validation/request/lines.hpp"

namespace tactile::validation {
namespace {

using Stream = Owned<BIO, BIO_free_all>;

/// By hand, so that it holds what the test gives and nothing more.
std::string message_of(const config::Request& request) {
  if (request.send) return *request.send;
  std::string text =
      fmt::format("{} {} HTTP/1.1\r\nhost: {}\r\n", request.method, request.path, request.host);
  for (const auto& [name, value] : request.headers) text += fmt::format("{}: {}\r\n", name, value);
  return text + "\r\n";
}

Stream blocking_stream(int socket) {
  const timeval timeout{.tv_sec = kRequestTimeout.count()};
  ::fcntl(socket, F_SETFL, 0);
  for (const int option : {SO_RCVTIMEO, SO_SNDTIMEO})
    ::setsockopt(socket, SOL_SOCKET, option, &timeout, sizeof(timeout));
  return Stream(BIO_new_socket(socket, BIO_NOCLOSE));
}

/// It accepts any certificate.
Stream with_tls(Stream plain, const config::Request& request) {
  const Owned<SSL_CTX, SSL_CTX_free> context(SSL_CTX_new(TLS_client_method()));
  Stream stream(BIO_push(BIO_new_ssl(context.get(), 1), plain.release()));
  SSL* session = nullptr;
  BIO_get_ssl(stream.get(), &session);
  const std::string name =
      request.sni.value_or(names_ip(request.host) ? "" : Address::parse(request.host).host);
  if (!name.empty()) SSL_set_tlsext_host_name(session, name.c_str());
  return stream;
}

std::string served_certificate(const Stream& stream) {
  SSL* session = nullptr;
  BIO_get_ssl(stream.get(), &session);
  const X509* certificate = SSL_get0_peer_certificate(session);
  const Stream memory(BIO_new(BIO_s_mem()));
  if (certificate == nullptr || PEM_write_bio_X509(memory.get(), certificate) != 1) return "";
  char* data = nullptr;
  const std::size_t size = BIO_get_mem_data(memory.get(), &data);
  return {data, size};
}

Result<std::string> read_head(const Stream& stream, bool is_http) {
  std::string received;
  std::array<char, 16384> buffer{};
  while (true) {
    const int count = BIO_read(stream.get(), buffer.data(), buffer.size());
    if (count <= 0 && BIO_should_retry(stream.get()))
      return fail("no answer came in {} s", kRequestTimeout.count());
    if (count <= 0 || !is_http) return "";
    received.append(buffer.data(), count);
    for (std::size_t end = 0; (end = received.find(kEndOfHead)) != std::string::npos;) {
      if (!received.starts_with("HTTP/1.1 1")) return received.substr(0, end);
      // An interim response.
      received.erase(0, end + kEndOfHead.size());
    }
  }
}

}  // namespace

Result<Response> send_request(const config::Request& request, const net::UnixSocket& connection) {
  Stream stream = blocking_stream(connection.descriptor());
  if (request.tls) stream = with_tls(std::move(stream), request);
  const std::string message = message_of(request);
  // If HAProxy has hung up, the reading finds that out.
  BIO_write(stream.get(), message.data(), static_cast<int>(message.size()));
  const auto head = read_head(stream, !request.send);
  if (!head) return fail(head.error());
  return Response{*head, request.tls ? served_certificate(stream) : ""};
}

}  // namespace tactile::validation
