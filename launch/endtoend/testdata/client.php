<?php
// Posts once through curl and once through a stream, neither by way of a proxy.
$json = "Content-Type: application/json";
$curl = curl_init($argv[1]);
curl_setopt_array($curl, [CURLOPT_POSTFIELDS => "{}", CURLOPT_HTTPHEADER => [$json], CURLOPT_PROXY => ""]);
$context = stream_context_create(["http" => ["method" => "POST", "header" => $json, "content" => "{}"]]);
exit(curl_exec($curl) && file_get_contents($argv[1], false, $context) ? 0 : 1);
