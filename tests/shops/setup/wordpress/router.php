<?php
// A host lets the browser keep scripts, styles and pictures. PHP's own server does not, so each screen would fetch them all again.
$types = ['css' => 'text/css', 'js' => 'text/javascript', 'gif' => 'image/gif', 'png' => 'image/png', 'svg' => 'image/svg+xml'];
$type = $types[pathinfo($_SERVER['SCRIPT_FILENAME'], PATHINFO_EXTENSION)] ?? null;
if (!$type) {
    return false;
}
header("Content-Type: $type");
header('Cache-Control: max-age=3600');
readfile($_SERVER['SCRIPT_FILENAME']);
