# As environment.sh, for Windows.

$cache = Join-Path $(if ($env:XDG_CACHE_HOME) { $env:XDG_CACHE_HOME } else { $env:LOCALAPPDATA }) lanewise
$micromambaRelease = 'https://github.com/mamba-org/micromamba-releases/releases/download/2.9.0-0/micromamba-win-64'

function Write-Note([string]$text) { [Console]::Error.WriteLine("dev: $text") }

function Get-WholePath([string]$path) {
    $ExecutionContext.SessionState.Path.GetUnresolvedProviderPathFromPSPath($path)
}

function Invoke-Program([string]$program, [string[]]$words = @()) {
    & $program @words
    if ($LASTEXITCODE -ne 0) { throw "$program failed with status $LASTEXITCODE" }
}

function Get-PackageManager {
    $own = Join-Path $cache bin/micromamba.exe
    foreach ($name in 'micromamba', 'mamba', 'conda') {
        $found = @(Get-Command $name -CommandType Application -ErrorAction Ignore)
        if ($found) { return $found[0].Source }
    }
    if (-not (Test-Path -LiteralPath $own)) {
        Write-Note 'found no micromamba, mamba or conda; downloading micromamba'
        [IO.Directory]::CreateDirectory((Split-Path $own)) | Out-Null
        Invoke-Program curl.exe '--fail', '--location', '--retry', 3, '--output', "$own.$PID", $micromambaRelease
        [IO.File]::Move("$own.$PID", $own)
    }
    $own
}

function Get-ResolvedEnvironment([string]$file) {
    $lines = foreach ($line in [IO.File]::ReadAllLines($file)) {
        if ($line -notmatch '^(.*)  # \[([a-z0-9 -]*)\]$') {
            $line
        } elseif ($Matches[2].Split(' ') | Where-Object { $_ -in 'win', 'win-64' }) {
            $Matches[1] -replace '^  # - ', '  - '
        }
    }
    ($lines -join "`n") + "`n"
}

function New-Environment([string]$text, [string]$prefix) {
    $manager = Get-PackageManager
    Write-Note "creating $prefix"
    if (Test-Path -LiteralPath $prefix) { Remove-Item -LiteralPath $prefix -Recurse -Force }
    [IO.File]::WriteAllText("$prefix.yml", $text)
    $env:CONDA_ALWAYS_YES = $env:MAMBA_ALWAYS_YES = 'true'
    $verb = if ((Split-Path $manager -Leaf) -like 'micromamba*') { 'create', '--yes' } else { 'env', 'create' }
    Invoke-Program $manager ($verb + '--quiet', '--prefix', $prefix, '--file', "$prefix.yml") | Out-Host
    [IO.File]::WriteAllText("$prefix/.whole", '')
}

# The lock is held until the stream that this gives is closed.
function Lock-File([string]$file) {
    [IO.Directory]::CreateDirectory((Split-Path $file)) | Out-Null
    for ($tries = 0; ; ++$tries) {
        try {
            return [IO.File]::Open($file, 'OpenOrCreate', 'Write', 'None')
        } catch [IO.IOException] {
            if ($tries -eq 0) { Write-Note "waiting for another run that holds $file" }
            Start-Sleep -Milliseconds 200
        }
    }
}

# The folder of the environment that the file describes, which is made if need be.
function Get-Environment([string]$name, [string]$file) {
    $text = Get-ResolvedEnvironment $file
    $digest = [Security.Cryptography.SHA256]::Create().ComputeHash([Text.Encoding]::UTF8.GetBytes($text))
    $key = -join ($digest[0..5] | ForEach-Object { $_.ToString('x2') })
    $prefix = Join-Path $cache "environments/$name-$key"
    if (-not (Test-Path -LiteralPath "$prefix/.whole")) {
        $lock = Lock-File "$prefix.lock"
        try {
            if (-not (Test-Path -LiteralPath "$prefix/.whole")) { New-Environment $text $prefix }
        } finally {
            $lock.Dispose()
        }
    }
    $prefix
}
