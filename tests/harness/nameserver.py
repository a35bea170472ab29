"""A DNS server for ExternalName Services."""

import socket
import threading

import dns.message
import dns.rcode
import dns.rdatatype
import dns.rrset

from harness import network


class Nameserver:
    """Answers from `records`, which maps a name to one address and may be edited at any time."""

    def __init__(self) -> None:
        self.records: dict[str, str] = {}
        self.asked: set[str] = set()
        port = network.new_port()
        self.address = f"127.0.0.1:{port}"
        self._socket = socket.socket(socket.AF_INET, socket.SOCK_DGRAM)
        self._socket.bind(("127.0.0.1", port))
        threading.Thread(target=self._serve, daemon=True).start()

    def _serve(self) -> None:
        while True:
            packet, client = self._socket.recvfrom(4096)
            query = dns.message.from_wire(packet)
            question = query.question[0]
            name = question.name.to_text(omit_final_dot=True).lower()
            response = dns.message.make_response(query, recursion_available=True)
            address = self.records.get(name)
            if address is None:
                response.set_rcode(dns.rcode.NXDOMAIN)
            elif question.rdtype == (dns.rdatatype.AAAA if ":" in address else dns.rdatatype.A):
                response.answer.append(dns.rrset.from_text(question.name, 1, "IN", question.rdtype, address))
            self.asked.add(name)
            self._socket.sendto(response.to_wire(), client)
