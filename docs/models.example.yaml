# chemprompt run topic=... models=docs/models.example.yaml model=claude
# Only the entries of the model that you choose are used, so only its key is needed.
model_list:
  - model_name: gpt
    litellm_params:
      model: openai/gpt-5.1
      api_key: os.environ/OPENAI_API_KEY
      rpm: 500
      tpm: 500000

  - model_name: claude
    litellm_params:
      model: anthropic/claude-sonnet-4-5
      api_key: os.environ/ANTHROPIC_API_KEY

  - model_name: gemini
    litellm_params:
      model: gemini/gemini-2.5-pro
      api_key: os.environ/GEMINI_API_KEY

  - model_name: azure
    litellm_params:
      model: azure/my-deployment
      api_base: os.environ/AZURE_API_BASE
      api_key: os.environ/AZURE_API_KEY
    model_info:
      base_model: azure/gpt-5.1 # Gives the prices and limits.

  - model_name: ollama
    litellm_params:
      model: ollama_chat/qwen3:14b
      api_base: http://localhost:11434
      num_ctx: 40960 # Ollama cuts a longer request short without an error.
    model_info: {max_input_tokens: 32768, input_cost_per_token: 0, output_cost_per_token: 0}

  # Two entries with one name are two deployments of one model, and share the calls.
  - model_name: vllm
    litellm_params: {model: hosted_vllm/Qwen/Qwen3-32B, api_base: "http://localhost:8000/v1"}
    model_info: {max_input_tokens: 32768, input_cost_per_token: 0, output_cost_per_token: 0}
  - model_name: vllm
    litellm_params: {model: hosted_vllm/Qwen/Qwen3-32B, api_base: "http://localhost:8001/v1"}
    model_info: {max_input_tokens: 32768, input_cost_per_token: 0, output_cost_per_token: 0}

router_settings:
  model_group_alias:
    wiki: gpt
