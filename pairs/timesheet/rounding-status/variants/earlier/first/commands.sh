cat examples/clients.json
